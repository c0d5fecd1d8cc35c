import { opendir, stat } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { MAX_FOLDER_ENTRIES } from "#protocol/contract/file-limits.ts";
import type { FolderListing } from "#protocol/contract/files.ts";
import { confine } from "./confine.ts";

/** A few milliseconds of work, after which keystrokes get their turn. */
const NAMES_A_TURN = 2048;

let collator: Intl.Collator | undefined;

export async function listFolder(root: string, path: string): Promise<FolderListing> {
  const real = await confine(root, path);
  const listing: FolderListing = { folders: [], files: [], links: [], truncated: false };
  const { folders, files, links } = listing;
  for await (const entry of await opendir(real, { bufferSize: NAMES_A_TURN })) {
    listing.truncated = folders.length + files.length === MAX_FOLDER_ENTRIES;
    if (listing.truncated) break;
    if (entry.isSymbolicLink()) links.push(entry.name);
    const target = entry.isSymbolicLink() ? await stat(join(real, entry.name)).catch(() => entry) : entry;
    (target.isDirectory() ? folders : files).push(entry.name);
  }
  collator ??= new Intl.Collator("en", { numeric: true });
  const { compare } = collator;
  return { ...listing, folders: await sortInTurns(folders, compare), files: await sortInTurns(files, compare) };
}

/** A quicksort, because what it splits can be joined again with no further comparing. */
async function sortInTurns(names: string[], compare: (a: string, b: string) => number): Promise<string[]> {
  if (names.length <= NAMES_A_TURN) return names.sort(compare);
  const pivot = names[Math.floor(Math.random() * names.length)] ?? "";
  const [before, equal, after]: [string[], string[], string[]] = [[], [], []];
  for (const [position, name] of names.entries()) {
    if (position % (4 * NAMES_A_TURN) === 0) await setImmediate();
    const order = compare(name, pivot);
    (order < 0 ? before : order > 0 ? after : equal).push(name);
  }
  return (await sortInTurns(before, compare)).concat(equal, await sortInTurns(after, compare));
}
