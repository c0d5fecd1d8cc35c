import { open, rm } from "node:fs/promises";
import { resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { fileError } from "#protocol/errors/file-error.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";

export interface WriteOptions {
  readonly overwrite?: boolean;
  /** The advice to give if the file already exists. */
  readonly next?: string;
}

/** Writes a file that only this user can read, and returns its full path. A failure leaves any old file as it was. */
export async function writePrivateFile(file: string, content: Buffer | string, options: WriteOptions): Promise<string> {
  const path = resolve(file);
  try {
    await (options.overwrite ? writeFileAtomic(path, content, { mode: 0o600 }) : create(path, content));
    return path;
  } catch (error) {
    throw hasCode(error, "EEXIST") ? alreadyThere(path, options.next) : fileError(error, path);
  }
}

export function alreadyThere(path: string, next?: string): VibexError {
  return new VibexError("output_exists", `${path} is already there.`, { next });
}

async function create(path: string, content: Buffer | string): Promise<void> {
  await using handle = await open(path, "wx", 0o600);
  try {
    await handle.writeFile(content);
    await handle.sync();
  } catch (error) {
    await rm(path);
    throw error;
  }
}
