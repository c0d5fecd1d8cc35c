import { mkdir, mkdtemp, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UPLOAD_RETENTION_DAYS } from "#protocol/contract/file-limits.ts";
import { fileError } from "#protocol/errors/file-error.ts";
import { VibexError } from "#protocol/errors.ts";
import { bytesOf, type Stream } from "#protocol/wire/stream.ts";
import type { Layout } from "../../../host/layout.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

export async function storeUpload(
  { stateDir }: Layout,
  { name, size }: { name: string; size: number },
  stream: Stream<{ type: "stored"; path: string }>,
): Promise<void> {
  const uploads = join(stateDir, "uploads");
  await mkdir(uploads, { recursive: true, mode: 0o700 });
  await removeExpired(uploads);
  const folder = await mkdtemp(`${uploads}/`);
  const path = join(folder, plainName(name));
  try {
    await writeFile(path, exactly(size, bytesOf(stream)), { mode: 0o600 });
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw fileError(error, name);
  }
  await stream.send({ type: "stored", path });
}

/** The path will be typed into a shell, so remove every character that is special there. */
function plainName(name: string): string {
  const plain = name.replace(/^.*[/\\]/s, "").replaceAll(/[^\p{L}\p{M}\p{N}._-]+/gu, "_");
  // Keep the last 60 characters. They include the extension, and fit the limit on a file name even at four bytes each.
  return /^\.*$/.test(plain) ? "upload" : Array.from(plain).slice(-60).join("");
}

async function* exactly(size: number, source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  if (size === 0) return;
  let received = 0;
  for await (const bytes of source) {
    received += bytes.length;
    if (received > size) break;
    yield bytes;
    if (received === size) return;
  }
  throw new VibexError("invalid_input", `The upload was to have ${size} bytes, and ${received} arrived.`);
}

async function removeExpired(uploads: string): Promise<void> {
  for (const name of await readdir(uploads)) {
    const folder = join(uploads, name);
    const age = Date.now() - ((await stat(folder).catch(() => undefined))?.mtimeMs ?? Date.now());
    if (age > UPLOAD_RETENTION_DAYS * DAY_MS) await rm(folder, { recursive: true, force: true });
  }
}
