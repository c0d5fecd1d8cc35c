import { createHash, type Hash } from "node:crypto";
import type { FileEntry } from "#protocol/contract/transfer.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Destination, Place } from "./destination.ts";
import { below, chmod, close, hashStart, lstat, open, writeAt } from "./file-system.ts";

/**
 * A large file on its way, beside its place. It stays there when the copy breaks off. Its name comes from the source's
 * name, size and time, so the next attempt finds it, and an attempt that lingers can only write the same bytes to it.
 */
export class PartialFile {
  length = 0;
  readonly #destination: Destination;
  readonly #entry: FileEntry;
  readonly #place: Place;
  readonly #path: string;
  #hash: Hash;
  #file: number | undefined;

  constructor(destination: Destination, entry: FileEntry, modifiedAt: number) {
    this.#destination = destination;
    this.#entry = entry;
    this.#place = destination.place(entry);
    this.#hash = createHash("sha256");
    const name = this.#place.path.slice(this.#place.folder.length - 1);
    const token = this.#hash.copy().update(`${name} ${entry.size} ${modifiedAt}`).digest("hex");
    this.#path = below(this.#place.folder, [`.vibex-${token.slice(0, 16)}.part`]);
  }

  get sha256(): string {
    return this.#hash.copy().digest("hex");
  }

  /** Takes up what an earlier attempt left, if anything. */
  async recover(): Promise<void> {
    const user = process.getuid?.();
    const left = await lstat(this.#path).catch(() => undefined);
    if (!left?.isFile() || (user !== undefined && left.uid !== user) || left.size > this.#entry.size) return;
    this.#file = await open(this.#path, "r+");
    this.#hash = await hashStart(this.#file, left.size);
    this.length = left.size;
  }

  async startAfresh(): Promise<void> {
    await this.discard();
    this.#hash = createHash("sha256");
    this.length = 0;
    // A file that its owner may not write to could not be taken up again.
    const entry = { ...this.#entry, mode: this.#entry.mode | 0o600 };
    this.#file = await this.#destination.create(this.#path, entry, this.#place);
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
    await this.#destination.moveIn(this.#path, this.#place, true);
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
