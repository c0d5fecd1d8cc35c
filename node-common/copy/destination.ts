import { constants, type Stats } from "node:fs";
import type { CopyEntry, EntryPath, FileEntry } from "#protocol/contract/transfer.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import {
  access,
  chmod,
  chown,
  close,
  hashPrefix,
  joinPath,
  lstat,
  mkdir,
  open,
  rename,
  symlink,
  undefinedIfMissing,
  unlink,
  writeAt,
} from "./file-system.ts";

/** Names that Windows would read as a separator, a stream or a device, or would trim so that they name another file. */
const NOT_ON_WINDOWS = /[\\:*?"<>|\0-\x1f]|[. ]$|^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;
const PROTECTED = "a write-protected file has that name";

/** Where an entry is stored, once its name and its folder have been checked. */
export interface EntryLocation {
  readonly path: string;
  readonly folder: string;
  /** This copy created the folder, so it holds no file that could be overwritten. */
  readonly isNew: boolean;
}

/**
 * The folder or file that a copy is written to. The sender is not trusted. An entry is accepted only directly inside a
 * folder that this copy has created or has checked to be a real folder, and symlinks are never followed. So nothing can
 * be written outside the destination.
 */
export class Destination {
  readonly #platform: NodeJS.Platform;
  readonly #root: string;
  readonly #recursive: boolean;
  readonly #folders = new Map<string, "new" | "old" | "failed">();
  /** The names seen so far. Only on systems that ignore case and Unicode normalization in names. */
  readonly #foldedNames: Set<string> | undefined;

  constructor(root: string, recursive: boolean, platform = process.platform) {
    this.#platform = platform;
    this.#root = root;
    this.#recursive = recursive;
    this.#foldedNames = ["win32", "darwin"].includes(platform) ? new Set() : undefined;
  }

  /**
   * Throws `copy_refused` for an entry that a correct sender never sends, and `file_failed` for a name that cannot be
   * stored here.
   */
  locate({ kind, path }: CopyEntry): EntryLocation {
    const name = path.at(-1);
    const parent = path.slice(0, -1);
    if (kind === "folder") this.#folders.set(keyOf(path), "failed");
    if (name === undefined) {
      if (kind === "link" || (kind === "folder" && !this.#recursive)) throw refused(`a ${kind} in place of a file`);
      const folder = this.#root.replace(this.#platform === "win32" ? /[^/\\]*$/ : /[^/]*$/, ".");
      return { path: this.#root, folder, isNew: false };
    }
    const state = this.#folders.get(keyOf(parent));
    if (!state || path.some((part) => /^\.{0,2}$|[/\0]/.test(part))) {
      throw refused(`the path ${JSON.stringify(path.join("/"))}`);
    }
    if (state === "failed") throw unstorable("its folder was not copied");
    if (this.#platform === "win32" && NOT_ON_WINDOWS.test(name)) throw unstorable("Windows allows no such name");
    const foldedName = this.#foldedNames && keyOf(path).normalize().toLowerCase();
    if (foldedName && this.#foldedNames?.has(foldedName))
      throw unstorable("another name here differs from it only in case");
    if (foldedName) this.#foldedNames?.add(foldedName);
    return { path: joinPath(this.#root, path), folder: joinPath(this.#root, parent), isNew: state === "new" };
  }

  async makeFolder(entry: Extract<CopyEntry, { kind: "folder" }>): Promise<void> {
    const { path } = this.locate(entry);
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
    const location = this.locate(entry);
    const temporary = temporaryPathFor(location);
    await symlink(entry.target, temporary);
    await this.commit(temporary, location, false);
  }

  async writeFile(entry: FileEntry, content: Uint8Array): Promise<void> {
    const location = this.locate(entry);
    const path = location.isNew ? location.path : temporaryPathFor(location);
    const file = await this.create(path, entry, location);
    try {
      await writeAt(file, content, 0).finally(() => close(file));
    } catch (error) {
      await this.discard(path);
      throw error;
    }
    if (!location.isNew) await this.commit(path, location, true);
  }

  /**
   * Creates and opens the file that will end up at `location`. Its permissions are no wider than those of the file that
   * it replaces.
   */
  async create(path: string, { mode, size }: FileEntry, location: EntryLocation): Promise<number> {
    const old = location.isNew ? undefined : await this.#replaceable(location);
    if (old?.isFile() && old.size !== size && (await this.#isProtected(location))) throw unstorable(PROTECTED);
    return open(path, "wx", (old?.isFile() ? old.mode : mode) & 0o777);
  }

  /**
   * Renames a finished temporary file to its location. If it replaces a file, it takes that file's mode, owner and
   * group.
   */
  async commit(temporary: string, location: EntryLocation, isFile: boolean): Promise<void> {
    try {
      const old = await this.#replaceable(location);
      if (old?.isFile() && (await this.#isProtected(location))) {
        // A resumed or repeated copy finds the read-only files that it wrote earlier. Identical content is no error.
        const isSame = isFile && (await this.#hash(temporary)) === (await this.#hash(location.path));
        if (isSame) return await this.discard(temporary);
        throw unstorable(PROTECTED);
      }
      if (isFile && old?.isFile()) {
        // Only root may change a file's owner, and some file systems have neither owners nor modes.
        await chown(temporary, old.uid, old.gid)
          .catch(() => chown(temporary, -1, old.gid))
          .catch(() => {});
        await chmod(temporary, old.mode & 0o777).catch(() => {});
      }
      await rename(temporary, location.path);
    } catch (error) {
      await this.discard(temporary);
      throw error;
    }
  }

  discard(path: string): Promise<void> {
    return unlink(path).catch(() => {});
  }

  async #replaceable({ path }: EntryLocation): Promise<Stats | undefined> {
    const old = await this.#existing(path);
    if (!old || old.isFile() || old.isSymbolicLink()) return old;
    throw unstorable(`${old.isDirectory() ? "a folder" : "a socket, a pipe or a device"} has that name`);
  }

  /** Check write permission explicitly, because a rename would replace even a write-protected file. */
  #isProtected({ path }: EntryLocation): Promise<boolean> {
    return access(path, constants.W_OK).then(
      () => false,
      (error: unknown) => hasCode(error, "EACCES", "EPERM"),
    );
  }

  async #hash(path: string): Promise<string> {
    const file = await open(path, "r");
    try {
      const { size } = await lstat(path);
      return (await hashPrefix(file, size)).digest("hex");
    } finally {
      await close(file);
    }
  }

  #existing(path: string): Promise<Stats | undefined> {
    return lstat(path).catch(undefinedIfMissing);
  }
}

export function refused(what: string): VibexError {
  return new VibexError("copy_refused", `The other side sent ${what}, so the copy was stopped.`);
}

/** Whether a failure affects only one entry, so that the copy can continue with the others. */
export function isSkippable(error: unknown): boolean {
  if (error instanceof VibexError) return error.code === "file_failed";
  return !hasCode(error, "ENOSPC", "EDQUOT");
}

export function unstorable(reason: string): VibexError {
  return new VibexError("file_failed", reason);
}

function temporaryPathFor({ folder }: EntryLocation): string {
  return joinPath(folder, [`.vibex-${Math.random().toString(16).slice(2)}.tmp`]);
}

function keyOf(path: EntryPath): string {
  return path.map((name) => `/${name}`).join("");
}
