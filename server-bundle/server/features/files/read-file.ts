import { constants, type Stats } from "node:fs";
import { type FileHandle, open, stat } from "node:fs/promises";
import type { FileFacts } from "#protocol/contract/files.ts";
import { VibexError } from "#protocol/errors.ts";
import { type Stream, writeAll } from "#protocol/wire/stream.ts";
import { confine } from "./confine.ts";

const CHUNK_BYTES = 256 * 1024;

export async function statFile(root: string, path: string): Promise<FileFacts> {
  const stats = await stat(await confine(root, path));
  const kind = stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other";
  return { kind, size: stats.size, mode: stats.mode & 0o7777, modifiedAt: stats.mtimeMs };
}

export async function sendFile(
  root: string,
  { path, offset, length = Number.POSITIVE_INFINITY }: { path: string; offset: number; length?: number },
  stream: Stream<{ type: "file"; size: number }>,
): Promise<void> {
  const { file, stats } = await openRegularFile(await confine(root, path), path);
  await using _closing = file;
  await stream.send({ type: "file", size: stats.size });
  const end = Math.min(stats.size, offset + length);
  if (end <= offset) return;
  const range = { start: offset, end: end - 1, highWaterMark: CHUNK_BYTES, autoClose: false };
  await writeAll(stream, file.createReadStream(range));
}

/** Opens for reading. `path` is for the error. */
export async function openRegularFile(real: string, path: string): Promise<{ file: FileHandle; stats: Stats }> {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer, and block one of Node's few file threads for
  // ever.
  const file = await open(real, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stats = await file.stat();
    if (stats.isFile()) return { file, stats };
    const kind = stats.isDirectory() ? "is a folder" : "is not a regular file";
    throw new VibexError("file_wrong_kind", `${JSON.stringify(path || ".")}: ${kind}.`);
  } catch (error) {
    await file.close();
    throw error;
  }
}
