import { VibexError } from "#protocol/errors.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { attach } from "./remote.ts";

const CHUNK_BYTES = 256 * 1024;

/** Stores a pasted or dropped file on the host, and returns its path there. */
export async function uploadFile(host: string, file: File, onProgress?: (fraction: number) => void): Promise<string> {
  const stream = attach(host, "upload.store", { name: file.name, size: file.size });
  try {
    for (let sent = 0; sent < file.size; sent += CHUNK_BYTES) {
      onProgress?.(sent / file.size);
      if (!(await stream.write(await readChunk(file, sent)))) break;
    }
    await stream.end();
    for await (const { path } of messagesOf(stream)) return path;
    throw new VibexError("connection_lost");
  } finally {
    stream.close();
  }
}

async function readChunk(file: File, from: number): Promise<Uint8Array> {
  try {
    return new Uint8Array(await file.slice(from, from + CHUNK_BYTES).arrayBuffer());
  } catch (cause) {
    const next = "Drop a file. For a folder, use `vibex cp -r`.";
    throw new VibexError("invalid_input", `${file.name} cannot be read.`, { cause, next });
  }
}
