import type { CopyEntry, EntryPath } from "#protocol/contract/transfer.ts";
import { failureReason, onFile } from "#protocol/errors/file-error.ts";
import { VibexError } from "#protocol/errors.ts";
import { below, type Disk, type Facts, io, mapFew } from "./file-system.ts";

/** Lists all that a copy holds, in the order of `comparePaths`. Only a link at the top is followed. */
export async function survey(disk: Disk, top: string, recursive: boolean, signal: AbortSignal): Promise<CopyEntry[]> {
  const { files } = disk;
  const facts = await onFile(top, () => io<Facts>((done) => files.stat(top, done)));
  if (facts.isDirectory() && !recursive) {
    throw new VibexError("file_wrong_kind", `${JSON.stringify(top)}: is a folder.`, { next: "Add -r to copy it." });
  }
  const entries: CopyEntry[] = [];
  await add(await describe([], facts));
  return entries;

  async function add(entry: CopyEntry): Promise<void> {
    signal.throwIfAborted();
    const { path } = entry;
    let names: string[] = [];
    try {
      if (entry.kind === "folder") names = await io((done) => files.readdir(below(top, path), done));
      entries.push(entry);
    } catch (error) {
      entries.push({ kind: "skipped", path, reason: failureReason(error) });
    }
    for (const child of await mapFew(names.sort(), (name) => describe([...path, name]))) {
      if (child.kind === "folder") await add(child);
      else entries.push(child);
    }
  }

  async function describe(path: EntryPath, known?: Facts): Promise<CopyEntry> {
    const place = below(top, path);
    try {
      const facts = known ?? (await io<Facts>((done) => files.lstat(place, done)));
      const mode = facts.mode & 0o777;
      if (facts.isFile()) return { kind: "file", path, mode, size: facts.size };
      // Windows has no bit that lets a folder be entered.
      if (facts.isDirectory()) return { kind: "folder", path, mode: disk.platform === "win32" ? 0o777 : mode };
      if (!facts.isSymbolicLink()) return { kind: "skipped", path, reason: "is a socket, a pipe or a device" };
      const target = await io<string>((done) => files.readlink(place, done));
      return { kind: "link", path, target: disk.platform === "win32" ? target.replaceAll("\\", "/") : target };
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
