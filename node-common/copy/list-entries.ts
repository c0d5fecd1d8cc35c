import type { Stats } from "node:fs";
import type { CopyEntry, EntryPath } from "#protocol/contract/transfer.ts";
import { failureReason, onFile } from "#protocol/errors/file-error.ts";
import { VibexError } from "#protocol/errors.ts";
import { below, lstat, mapFew, readdir, readlink, stat } from "./file-system.ts";

/** Lists all that a copy holds, in the order of `comparePaths`. Only a link at the top is followed. */
export async function survey(top: string, recursive: boolean, signal: AbortSignal): Promise<CopyEntry[]> {
  const stats = await onFile(top, () => stat(top));
  if (stats.isDirectory() && !recursive) {
    throw new VibexError("file_wrong_kind", `${JSON.stringify(top)}: is a folder.`, { next: "Add -r to copy it." });
  }
  const entries: CopyEntry[] = [];
  await add(await describe([], stats));
  return entries;

  async function add(entry: CopyEntry): Promise<void> {
    signal.throwIfAborted();
    const { path } = entry;
    let names: string[] = [];
    try {
      if (entry.kind === "folder") names = await readdir(below(top, path));
      entries.push(entry);
    } catch (error) {
      entries.push({ kind: "skipped", path, reason: failureReason(error) });
    }
    for (const child of await mapFew(names.sort(), (name) => describe([...path, name]))) {
      if (child.kind === "folder") await add(child);
      else entries.push(child);
    }
  }

  async function describe(path: EntryPath, known?: Stats): Promise<CopyEntry> {
    const place = below(top, path);
    try {
      const stats = known ?? (await lstat(place));
      const mode = stats.mode & 0o777;
      if (stats.isFile()) return { kind: "file", path, mode, size: stats.size };
      // Windows has no bit that lets a folder be entered.
      if (stats.isDirectory()) return { kind: "folder", path, mode: process.platform === "win32" ? 0o777 : mode };
      if (!stats.isSymbolicLink()) return { kind: "skipped", path, reason: "is a socket, a pipe or a device" };
      const target = await readlink(place);
      return { kind: "link", path, target: process.platform === "win32" ? target.replaceAll("\\", "/") : target };
    } catch (error) {
      const reason = path.at(-1)?.includes("\uFFFD") ? "its name is not UTF-8" : failureReason(error);
      return { kind: "skipped", path, reason };
    }
  }
}

/** A folder comes before what it holds. */
export function comparePaths(a: EntryPath, b: EntryPath): number {
  const [left, right] = [a.join("\0"), b.join("\0")];
  return left < right ? -1 : Number(left > right);
}
