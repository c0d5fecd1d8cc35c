import type { Notebook } from "#protocol/contract/workspaces.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Foundation } from "../../core/foundation.ts";

export function readNotebook({ database }: Foundation, id: string): Notebook {
  const select = database.prepare<[string], Notebook>("SELECT text, revision FROM notebooks WHERE id = ?");
  return select.get(id) ?? { text: "", revision: 0 };
}

export function writeNotebook(foundation: Foundation, id: string, { text, revision: read }: Notebook): number {
  if (readNotebook(foundation, id).revision !== read) throw new VibexError("notebook_conflict");
  const revision = read + 1;
  foundation.database.prepare("REPLACE INTO notebooks VALUES (?, ?, ?)").run(id, revision, text);
  foundation.events.changed("notebooks", { id, revision });
  return revision;
}

export function notebookRevisions({ database }: Foundation): { id: string; revision: number }[] {
  return database.prepare<[], { id: string; revision: number }>("SELECT id, revision FROM notebooks").all();
}
