import { opendir, stat } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { MAX_FOLDER_ENTRIES } from "#protocol/contract/file-limits.ts";
import type { FolderListing } from "#protocol/contract/files.ts";
import { confine } from "./confine.ts";

/** A few milliseconds of work, after which the event loop can handle keystrokes. */
const NAMES_PER_SLICE = 2048;

let collator: Intl.Collator | undefined;

export async function listFolder(root: string, path: string): Promise<FolderListing> {
  const real = await confine(root, path);
  const listing: FolderListing = { folders: [], files: [], links: [], truncated: false };
  const { folders, files, links } = listing;
  for await (const entry of await opendir(real, { bufferSize: NAMES_PER_SLICE })) {
    listing.truncated = folders.length + files.length === MAX_FOLDER_ENTRIES;
    if (listing.truncated) break;
    if (entry.isSymbolicLink()) links.push(entry.name);
    const target = entry.isSymbolicLink() ? await stat(join(real, entry.name)).catch(() => entry) : entry;
    (target.isDirectory() ? folders : files).push(entry.name);
  }
  collator ??= new Intl.Collator("en", { numeric: true });
  const { compare } = collator;
  return { ...listing, folders: await sortInSlices(folders, compare), files: await sortInSlices(files, compare) };
}

/**
 * Sorts without blocking the event loop for long. It is a quicksort, whose sorted parts can be joined with no further
 * comparisons.
 */
async function sortInSlices(names: string[], compare: (a: string, b: string) => number): Promise<string[]> {
  if (names.length <= NAMES_PER_SLICE) return names.sort(compare);
  const pivot = names[Math.floor(Math.random() * names.length)] ?? "";
  const [before, equal, after]: [string[], string[], string[]] = [[], [], []];
  for (const [position, name] of names.entries()) {
    if (position % (4 * NAMES_PER_SLICE) === 0) await setImmediate();
    const order = compare(name, pivot);
    (order < 0 ? before : order > 0 ? after : equal).push(name);
  }
  return (await sortInSlices(before, compare)).concat(equal, await sortInSlices(after, compare));
}
