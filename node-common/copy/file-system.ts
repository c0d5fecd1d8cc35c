import { onFile } from "#protocol/errors/file-error.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";

type Done<Value = void> = (error: Error | null, value: Value) => void;

export interface Facts {
  readonly size: number;
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  readonly mtimeMs: number;
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

export interface Hash {
  update(data: Uint8Array | string): Hash;
  copy(): Hash;
  digest(encoding: "hex"): string;
}

/** A machine, as both ends of a copy need it. Node's callback functions cost half as much a file as its promises. */
export interface Disk {
  /** As much of `node:fs` as a copy uses. */
  readonly files: {
    stat(path: string, done: Done<Facts>): void;
    lstat(path: string, done: Done<Facts>): void;
    access(path: string, mode: number, done: Done): void;
    readdir(path: string, done: Done<string[]>): void;
    readlink(path: string, done: Done<string>): void;
    realpath(path: string, done: Done<string>): void;
    readFile(path: string, done: Done<Uint8Array>): void;
    open(path: string, flags: string, mode: number, done: Done<number>): void;
    read(file: number, into: Uint8Array, span: Span, done: Done<number>): void;
    write(file: number, from: Uint8Array, span: Span, done: Done<number>): void;
    close(file: number, done: Done): void;
    chmod(path: string, mode: number, done: Done): void;
    chown(path: string, user: number, group: number, done: Done): void;
    mkdir(path: string, mode: number, done: Done): void;
    symlink(target: string, path: string, done: Done): void;
    rename(from: string, to: string, done: Done): void;
    unlink(path: string, done: Done): void;
  };
  createHash(algorithm: "sha256"): Hash;
  /** As `process.platform`. */
  readonly platform: string;
  readonly user: number | undefined;
}

interface Span {
  readonly offset: number;
  readonly length: number;
  readonly position: number;
}

export const CHUNK_BYTES = 1024 * 1024;

export function io<Value = void>(start: (done: Done<Value>) => void): Promise<Value> {
  return new Promise((resolve, reject) => start((error, value) => (error ? reject(error) : resolve(value))));
}

/** Windows takes `/` too. */
export function below(top: string, names: readonly string[]): string {
  return [top, ...names].join("/");
}

export function orMissing(error: unknown): undefined {
  if (!hasCode(error, "ENOENT")) throw error;
}

/** Where a copy of `name` goes, by the rule of `cp`. With no name, a folder's content goes to the path itself. */
export function locateCopy({ files, platform }: Disk, path: string, name: string): Promise<string> {
  return onFile(path, async () => {
    const isFolder = (await io<Facts>((done) => files.stat(path, done)).catch(orMissing))?.isDirectory();
    const trimmed = path.replace(platform === "win32" ? /[/\\]+$/ : /\/+$/, "");
    if (!isFolder && trimmed !== path && name) {
      throw new VibexError("file_not_found", `${JSON.stringify(path)}: no such folder.`, {
        next: "Create it, or leave out the last slash to give the copy that name.",
      });
    }
    const place = isFolder && name ? below(trimmed, [name]) : path;
    // A link that the user named is written through, as by any program. One inside the folder is replaced.
    if (place !== path) return place;
    return (await io<string>((done) => files.realpath(path, done)).catch(orMissing)) ?? trimmed;
  });
}

/** Reads from one offset up to another, or to the file's end if that comes first. */
export async function* readRange({ files }: Disk, file: number, from: number, to: number): AsyncGenerator<Uint8Array> {
  for (let position = from; position < to; ) {
    const chunk = new Uint8Array(Math.min(CHUNK_BYTES, to - position));
    const span = { offset: 0, length: chunk.length, position };
    const length = await io<number>((done) => files.read(file, chunk, span, done));
    if (length === 0) return;
    position += length;
    yield chunk.subarray(0, length);
  }
}

export async function hashStart(disk: Disk, file: number, length: number): Promise<Hash> {
  const hash = disk.createHash("sha256");
  for await (const chunk of readRange(disk, file, 0, length)) hash.update(chunk);
  return hash;
}

export async function writeAt({ files }: Disk, file: number, bytes: Uint8Array, start: number): Promise<void> {
  for (let offset = 0; offset < bytes.length; ) {
    const span = { offset, length: bytes.length - offset, position: start + offset };
    offset += await io<number>((done) => files.write(file, bytes, span, done));
  }
}

/** Enough to keep the file threads busy, and few enough for any limit on open files. */
const AT_ONCE = 16;

/** `Promise.all` over `map`, a few at a time. After a failure it starts no more, and waits for those under way. */
export async function mapFew<Item, Result>(
  items: readonly Item[],
  task: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const failures: unknown[] = [];
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) if (failures.length === 0) results[index] = await task(item);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, () => work().catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
