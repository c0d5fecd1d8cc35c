import type { Statement } from "better-sqlite3";
import type { Terminal } from "#protocol/contract/terminals.ts";
import type { Foundation } from "../../core/foundation.ts";

type Row = Omit<Terminal, "command" | "foreground"> & { command: string };

/**
 * The last known state of each terminal. Read from memory, written through to the database, and announced to clients.
 */
export class TerminalRecords {
  readonly #foundation: Foundation;
  readonly #terminals = new Map<string, Terminal>();
  readonly #save: Statement<[Row]>;
  readonly #delete: Statement<[string]>;

  constructor(foundation: Foundation) {
    const { database } = foundation;
    this.#foundation = foundation;
    this.#save = database.prepare(
      `REPLACE INTO terminals
       VALUES (@id, @workspaceId, @name, @state, @generation, @pid, @exitCode, @command, @cwd, @createdAt)`,
    );
    this.#delete = database.prepare("DELETE FROM terminals WHERE id = ?");
    for (const row of database.prepare<[], Row>("SELECT * FROM terminals ORDER BY createdAt").iterate()) {
      this.#terminals.set(row.id, { ...row, command: JSON.parse(row.command) as string[] | null, foreground: null });
    }
  }

  all(workspaceId?: string): Terminal[] {
    return [...this.#terminals.values()].filter(
      (terminal) => (workspaceId ?? terminal.workspaceId) === terminal.workspaceId,
    );
  }

  get(id: string): Terminal | undefined {
    return this.#terminals.get(id);
  }

  save(terminal: Terminal): Terminal {
    const before = this.#terminals.get(terminal.id);
    const row = toRow(terminal);
    const isStored = before !== undefined && JSON.stringify(toRow(before)) === JSON.stringify(row);
    if (isStored && before.foreground === terminal.foreground) return before;
    try {
      if (!isStored) this.#save.run(row);
    } catch (error) {
      // Continue without the row. The keeper can supply it again, and on a full disk the user needs a terminal to free
      // some space.
      this.#foundation.log.error(error, "could not record a terminal");
    }
    this.#terminals.set(terminal.id, terminal);
    this.#foundation.events.changed("terminals", terminal);
    return terminal;
  }

  delete(id: string): void {
    this.#delete.run(id);
    if (this.#terminals.delete(id)) this.#foundation.events.removed("terminals", id);
  }
}

function toRow({ id, workspaceId, name, state, generation, pid, exitCode, command, cwd, createdAt }: Terminal): Row {
  return { id, workspaceId, name, state, generation, pid, exitCode, command: JSON.stringify(command), cwd, createdAt };
}
