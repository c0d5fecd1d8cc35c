import { createHash, type Hash } from "node:crypto";
import * as fs from "node:fs";
import { promisify } from "node:util";
import { onFile } from "#protocol/errors/file-error.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";

// Per file, Node's callback functions cost half as much as those of `node:fs/promises`, even when promisified.
export const access = promisify(fs.access);
export const chmod = promisify(fs.chmod);
export const chown = promisify(fs.chown);
export const close = promisify(fs.close);
export const lstat = promisify(fs.lstat);
export const mkdir = promisify(fs.mkdir);
export const open = promisify(fs.open);
export const readdir = promisify(fs.readdir);
export const readFile = promisify(fs.readFile);
export const readlink = promisify(fs.readlink);
export const rename = promisify(fs.rename);
export const stat = promisify(fs.stat);
export const symlink = promisify(fs.symlink);
export const unlink = promisify(fs.unlink);
const read = promisify(fs.read);
const realpath = promisify(fs.realpath);
const write = promisify(fs.write);

export const CHUNK_BYTES = 1024 * 1024;

/** Joins with `/`, which Windows accepts too. */
export function joinPath(root: string, names: readonly string[]): string {
  return [root, ...names].join("/");
}

export function undefinedIfMissing(error: unknown): undefined {
  if (!hasCode(error, "ENOENT")) throw error;
}

/**
 * Where a copy of `name` goes, by the rules of `cp`. With an empty name, a folder's content goes to the path itself.
 */
export function locateCopy(path: string, name: string): Promise<string> {
  return onFile(path, async () => {
    const isFolder = (await stat(path).catch(undefinedIfMissing))?.isDirectory();
    const trimmed = path.replace(process.platform === "win32" ? /[/\\]+$/ : /\/+$/, "");
    if (!isFolder && trimmed !== path && name) {
      throw new VibexError("file_not_found", `${JSON.stringify(path)}: no such folder.`, {
        next: "Create it, or leave out the last slash to give the copy that name.",
      });
    }
    const location = isFolder && name ? joinPath(trimmed, [name]) : path;
    // A symlink that the user named is followed, as any program would. A symlink inside the named folder is replaced.
    if (location !== path) return location;
    return (await realpath(path).catch(undefinedIfMissing)) ?? trimmed;
  });
}

/** Reads from one offset up to another, or to the file's end if that comes first. */
export async function* readRange(file: number, from: number, to: number): AsyncGenerator<Uint8Array> {
  for (let position = from; position < to; ) {
    const chunk = new Uint8Array(Math.min(CHUNK_BYTES, to - position));
    const { bytesRead: length } = await read(file, chunk, 0, chunk.length, position);
    if (length === 0) return;
    position += length;
    yield chunk.subarray(0, length);
  }
}

export async function hashPrefix(file: number, length: number): Promise<Hash> {
  const hash = createHash("sha256");
  for await (const chunk of readRange(file, 0, length)) hash.update(chunk);
  return hash;
}

export async function writeAt(file: number, bytes: Uint8Array, start: number): Promise<void> {
  for (let offset = 0; offset < bytes.length; ) {
    offset += (await write(file, bytes, offset, bytes.length - offset, start + offset)).bytesWritten;
  }
}

/**
 * How many files are handled at once: enough to keep Node's thread pool busy, and few enough for any limit on open
 * files.
 */
const CONCURRENCY = 16;

/**
 * Like `Promise.all` over `map`, with limited concurrency. After a failure it starts no more tasks, and waits for the
 * running ones.
 */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  task: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const failures: unknown[] = [];
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) if (failures.length === 0) results[index] = await task(item);
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, () => work().catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
