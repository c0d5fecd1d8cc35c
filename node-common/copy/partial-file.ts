import { createHash, type Hash } from "node:crypto";
import type { FileEntry } from "#protocol/contract/transfer.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Destination, EntryLocation } from "./destination.ts";
import { chmod, close, hashPrefix, joinPath, lstat, open, writeAt } from "./file-system.ts";

/**
 * A large file that is being received, in a temporary file beside its destination. That file stays if the copy is
 * interrupted. Its name is derived from the source's name, size and modification time. So the next attempt finds it,
 * and an earlier attempt that is still running can only write the same bytes to it.
 */
export class PartialFile {
  length = 0;
  readonly #destination: Destination;
  readonly #entry: FileEntry;
  readonly #location: EntryLocation;
  readonly #path: string;
  #hash: Hash;
  #file: number | undefined;

  constructor(destination: Destination, entry: FileEntry, modifiedAt: number) {
    this.#destination = destination;
    this.#entry = entry;
    this.#location = destination.locate(entry);
    this.#hash = createHash("sha256");
    const name = this.#location.path.slice(this.#location.folder.length - 1);
    const token = this.#hash.copy().update(`${name} ${entry.size} ${modifiedAt}`).digest("hex");
    this.#path = joinPath(this.#location.folder, [`.vibex-${token.slice(0, 16)}.part`]);
  }

  get sha256(): string {
    return this.#hash.copy().digest("hex");
  }

  /** Resumes from the partial file of an earlier attempt, if there is one. */
  async recover(): Promise<void> {
    const user = process.getuid?.();
    const left = await lstat(this.#path).catch(() => undefined);
    if (!left?.isFile() || (user !== undefined && left.uid !== user) || left.size > this.#entry.size) return;
    this.#file = await open(this.#path, "r+");
    this.#hash = await hashPrefix(this.#file, left.size);
    this.length = left.size;
  }

  async restart(): Promise<void> {
    await this.discard();
    this.#hash = createHash("sha256");
    this.length = 0;
    // The owner needs write permission, or a later attempt could not resume the file.
    const entry = { ...this.#entry, mode: this.#entry.mode | 0o600 };
    this.#file = await this.#destination.create(this.#path, entry, this.#location);
  }

  async append(bytes: Uint8Array): Promise<void> {
    const writing = writeAt(Number(this.#file), bytes, this.length);
    this.#hash.update(bytes);
    this.length += bytes.length;
    await writing;
  }

  async finish(sha256: string): Promise<void> {
    const { mode, size } = this.#entry;
    if (this.length !== size || this.sha256 !== sha256) throw new VibexError("copy_corrupt");
    await this.close();
    if ((mode & 0o600) !== 0o600) {
      const created = await lstat(this.#path);
      await chmod(this.#path, created.mode & mode & 0o777);
    }
    await this.#destination.commit(this.#path, this.#location, true);
  }

  async discard(): Promise<void> {
    await this.close().catch(() => {});
    await this.#destination.discard(this.#path);
  }

  async close(): Promise<void> {
    const file = this.#file;
    this.#file = undefined;
    if (file !== undefined) await close(file);
  }
}
