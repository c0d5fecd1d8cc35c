import { lstat, mkdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, sep } from "node:path";
import { Serially } from "#protocol/async/serially.ts";
import { onFile } from "#protocol/errors/file-error.ts";
import { VibexError } from "#protocol/errors.ts";
import { confineEntry } from "./confine.ts";

const renames = new Serially();

export async function createEntry(root: string, path: string, kind: "file" | "folder"): Promise<void> {
  const real = await confineEntry(root, path);
  await mkdir(dirname(real), { recursive: true });
  await (kind === "folder" ? mkdir(real) : writeFile(real, "", { flag: "wx" }));
}

export async function renameEntry(root: string, path: string, to: string): Promise<void> {
  const source = await confineEntry(root, path);
  const destination = await onFile(to, () => confineEntry(root, to));
  if (destination.startsWith(`${source}${sep}`)) {
    throw new VibexError("invalid_input", `${JSON.stringify(path)} cannot be moved into itself.`);
  }
  await renames.run(destination, async () => {
    const moved = await lstat(source, { bigint: true });
    const existing = await lstat(destination, { bigint: true }).catch(() => undefined);
    // Where the file system ignores case, the new spelling already names the same file.
    const isRespelling = existing?.ino === moved.ino && source.toLowerCase() === destination.toLowerCase();
    if (existing && !isRespelling) throw new VibexError("file_exists", `${JSON.stringify(to)}: already exists.`);
    await onFile(to, () => mkdir(dirname(destination), { recursive: true }));
    await rename(source, destination);
  });
}

export async function deleteEntry(root: string, path: string, recursive: boolean): Promise<void> {
  const real = await confineEntry(root, path);
  await (!recursive && (await lstat(real)).isDirectory() ? rmdir(real) : rm(real, { recursive }));
}
