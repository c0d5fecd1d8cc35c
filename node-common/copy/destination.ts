import { constants, type Stats } from "node:fs";
import type { CopyEntry, EntryPath, FileEntry } from "#protocol/contract/transfer.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import {
  access,
  below,
  chmod,
  chown,
  close,
  hashStart,
  lstat,
  mkdir,
  open,
  orMissing,
  rename,
  symlink,
  unlink,
  writeAt,
} from "./file-system.ts";

/** Windows reads these as separators, streams or devices, or drops them and so reaches another file. */
const NOT_ON_WINDOWS = /[\\:*?"<>|\0-\x1f]|[. ]$|^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;
const PROTECTED = "a write-protected file has that name";

/** A file's place, once its name and its folder have been accepted. */
export interface Place {
  readonly path: string;
  readonly folder: string;
  /** This copy made the folder, so nothing in it can be lost. */
  readonly isNew: boolean;
}

/**
 * The folder or file that a copy is stored at. The sender is not trusted: an entry is accepted only directly inside a
 * folder that this copy has made or seen to be a real one, and no link is ever followed, so nothing lands elsewhere.
 */
export class Destination {
  readonly #platform: NodeJS.Platform;
  readonly #top: string;
  readonly #recursive: boolean;
  readonly #folders = new Map<string, "new" | "old" | "failed">();
  /** Where names that differ only in case or composition are the same name. */
  readonly #spellings: Set<string> | undefined;

  constructor(top: string, recursive: boolean, platform = process.platform) {
    this.#platform = platform;
    this.#top = top;
    this.#recursive = recursive;
    this.#spellings = ["win32", "darwin"].includes(platform) ? new Set() : undefined;
  }

  /** Throws `copy_refused` for what no honest sender asks, and another error for a name that cannot be stored here. */
  place({ kind, path }: CopyEntry): Place {
    const name = path.at(-1);
    const parent = path.slice(0, -1);
    if (kind === "folder") this.#folders.set(keyOf(path), "failed");
    if (name === undefined) {
      if (kind === "link" || (kind === "folder" && !this.#recursive)) throw refused(`a ${kind} in place of a file`);
      const folder = this.#top.replace(this.#platform === "win32" ? /[^/\\]*$/ : /[^/]*$/, ".");
      return { path: this.#top, folder, isNew: false };
    }
    const state = this.#folders.get(keyOf(parent));
    if (!state || path.some((part) => /^\.{0,2}$|[/\0]/.test(part))) {
      throw refused(`the path ${JSON.stringify(path.join("/"))}`);
    }
    if (state === "failed") throw unstorable("its folder was not copied");
    if (this.#platform === "win32" && NOT_ON_WINDOWS.test(name)) throw unstorable("Windows allows no such name");
    const spelling = this.#spellings && keyOf(path).normalize().toLowerCase();
    if (spelling && this.#spellings?.has(spelling)) throw unstorable("another name here differs from it only in case");
    if (spelling) this.#spellings?.add(spelling);
    return { path: below(this.#top, path), folder: below(this.#top, parent), isNew: state === "new" };
  }

  async makeFolder(entry: Extract<CopyEntry, { kind: "folder" }>): Promise<void> {
    const { path } = this.place(entry);
    try {
      await mkdir(path, (entry.mode & 0o777) | 0o700);
      this.#folders.set(keyOf(entry.path), "new");
    } catch (error) {
      const existing = await this.#existing(path);
      if (!existing) throw error;
      if (!existing.isDirectory()) throw unstorable("a file or a link has that name");
      this.#folders.set(keyOf(entry.path), "old");
    }
  }

  async makeLink(entry: Extract<CopyEntry, { kind: "link" }>): Promise<void> {
    const place = this.place(entry);
    const sibling = siblingOf(place);
    await symlink(entry.target, sibling);
    await this.moveIn(sibling, place, false);
  }

  async writeFile(entry: FileEntry, content: Uint8Array): Promise<void> {
    const place = this.place(entry);
    const path = place.isNew ? place.path : siblingOf(place);
    const file = await this.create(path, entry, place);
    try {
      await writeAt(file, content, 0).finally(() => close(file));
    } catch (error) {
      await this.discard(path);
      throw error;
    }
    if (!place.isNew) await this.moveIn(path, place, true);
  }

  /** Opens a new file that is to take a place. It is never more open to others than the one that it will replace. */
  async create(path: string, { mode, size }: FileEntry, place: Place): Promise<number> {
    const old = place.isNew ? undefined : await this.#replaceable(place);
    if (old?.isFile() && old.size !== size && (await this.#isProtected(place))) throw unstorable(PROTECTED);
    return open(path, "wx", (old?.isFile() ? old.mode : mode) & 0o777);
  }

  /** A file that is replaced keeps its mode, and the owner and group that the mode speaks of. */
  async moveIn(sibling: string, place: Place, isFile: boolean): Promise<void> {
    try {
      const old = await this.#replaceable(place);
      if (old?.isFile() && (await this.#isProtected(place))) {
        // A copy that is resumed or repeated meets the read-only files that it has stored itself.
        const isSame = isFile && (await this.#hash(sibling)) === (await this.#hash(place.path));
        if (isSame) return await this.discard(sibling);
        throw unstorable(PROTECTED);
      }
      if (isFile && old?.isFile()) {
        // Only root may give a file away, and some file systems have neither owners nor modes.
        await chown(sibling, old.uid, old.gid)
          .catch(() => chown(sibling, -1, old.gid))
          .catch(() => {});
        await chmod(sibling, old.mode & 0o777).catch(() => {});
      }
      await rename(sibling, place.path);
    } catch (error) {
      await this.discard(sibling);
      throw error;
    }
  }

  discard(path: string): Promise<void> {
    return unlink(path).catch(() => {});
  }

  async #replaceable({ path }: Place): Promise<Stats | undefined> {
    const old = await this.#existing(path);
    if (!old || old.isFile() || old.isSymbolicLink()) return old;
    throw unstorable(`${old.isDirectory() ? "a folder" : "a socket, a pipe or a device"} has that name`);
  }

  /** A rename would get past a file's own write protection. */
  #isProtected({ path }: Place): Promise<boolean> {
    return access(path, constants.W_OK).then(
      () => false,
      (error: unknown) => hasCode(error, "EACCES", "EPERM"),
    );
  }

  async #hash(path: string): Promise<string> {
    const file = await open(path, "r");
    try {
      const { size } = await lstat(path);
      return (await hashStart(file, size)).digest("hex");
    } finally {
      await close(file);
    }
  }

  #existing(path: string): Promise<Stats | undefined> {
    return lstat(path).catch(orMissing);
  }
}

export function refused(what: string): VibexError {
  return new VibexError("copy_refused", `The other side sent ${what}, so the copy was stopped.`);
}

/** Whether a failure is one entry's alone, so that the others can go on. */
export function isSkippable(error: unknown): boolean {
  if (error instanceof VibexError) return error.code === "file_failed";
  return !hasCode(error, "ENOSPC", "EDQUOT");
}

export function unstorable(reason: string): VibexError {
  return new VibexError("file_failed", reason);
}

function siblingOf({ folder }: Place): string {
  return below(folder, [`.vibex-${Math.random().toString(16).slice(2)}.tmp`]);
}

function keyOf(path: EntryPath): string {
  return path.map((name) => `/${name}`).join("");
}
