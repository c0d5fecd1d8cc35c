import type { Stats } from "node:fs";
import type { CopyEntry, EntryPath } from "#protocol/contract/transfer.ts";
import { failureReason, onFile } from "#protocol/errors/file-error.ts";
import { VibexError } from "#protocol/errors.ts";
import { joinPath, lstat, mapConcurrently, readdir, readlink, stat } from "./file-system.ts";

/** Lists every entry of a copy, in the order of `comparePaths`. A symlink is followed only if it is the root itself. */
export async function listEntries(root: string, recursive: boolean, signal: AbortSignal): Promise<CopyEntry[]> {
  const stats = await onFile(root, () => stat(root));
  if (stats.isDirectory() && !recursive) {
    throw new VibexError("file_wrong_kind", `${JSON.stringify(root)}: is a folder.`, { next: "Add -r to copy it." });
  }
  const entries: CopyEntry[] = [];
  await add(await describe([], stats));
  return entries;

  async function add(entry: CopyEntry): Promise<void> {
    signal.throwIfAborted();
    const { path } = entry;
    let names: string[] = [];
    try {
      if (entry.kind === "folder") names = await readdir(joinPath(root, path));
      entries.push(entry);
    } catch (error) {
      entries.push({ kind: "skipped", path, reason: failureReason(error) });
    }
    for (const child of await mapConcurrently(names.sort(), (name) => describe([...path, name]))) {
      if (child.kind === "folder") await add(child);
      else entries.push(child);
    }
  }

  async function describe(path: EntryPath, known?: Stats): Promise<CopyEntry> {
    const location = joinPath(root, path);
    try {
      const stats = known ?? (await lstat(location));
      const mode = stats.mode & 0o777;
      if (stats.isFile()) return { kind: "file", path, mode, size: stats.size };
      // Windows has no execute bit, and on other systems a folder without it cannot be entered.
      if (stats.isDirectory()) return { kind: "folder", path, mode: process.platform === "win32" ? 0o777 : mode };
      if (!stats.isSymbolicLink()) return { kind: "skipped", path, reason: "is a socket, a pipe or a device" };
      const target = await readlink(location);
      return { kind: "link", path, target: process.platform === "win32" ? target.replaceAll("\\", "/") : target };
    } catch (error) {
      const reason = path.at(-1)?.includes("\uFFFD") ? "its name is not UTF-8" : failureReason(error);
      return { kind: "skipped", path, reason };
    }
  }
}

/** Sorts a folder before its contents. */
export function comparePaths(a: EntryPath, b: EntryPath): number {
  const [left, right] = [a.join("\0"), b.join("\0")];
  return left < right ? -1 : Number(left > right);
}
