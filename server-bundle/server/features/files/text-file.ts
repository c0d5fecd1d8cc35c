import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { constants } from "node:fs";
import { access } from "node:fs/promises";
import { Serially } from "#protocol/async/serially.ts";
import { MAX_TEXT_BYTES } from "#protocol/contract/file-limits.ts";
import type { TextFile, TextFormat } from "#protocol/contract/files.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { confine } from "./confine.ts";
import { openRegularFile } from "./read-file.ts";
import { replaceFile } from "./replace-file.ts";

const BYTE_ORDER_MARK = "\uFEFF";

const saves = new Serially();

export interface TextChange {
  readonly path: string;
  readonly text: string;
  readonly revision: string | null;
  readonly format?: TextFormat;
}

export async function readText(root: string, path: string): Promise<TextFile> {
  const real = await confine(root, path);
  const bytes = await readWhole(real, path);
  const writable = await access(real, constants.W_OK).then(
    () => true,
    () => false,
  );
  return { ...decode(bytes, path), revision: revisionOf(bytes), writable };
}

/** Returns the new revision. */
export async function writeText(root: string, change: TextChange, isRepeat: boolean): Promise<string> {
  const { path, text, revision } = change;
  if (path.endsWith("/")) throw new VibexError("file_wrong_kind", `${JSON.stringify(path)}: names a folder.`);
  if (!text.isWellFormed()) throw new VibexError("invalid_input", "The text holds half of a surrogate pair.");
  if (text.includes("\0")) throw new VibexError("file_not_text", "The text holds a NUL, which only binary files do.");
  const real = await confine(root, path);
  const readPresent = (): Promise<Buffer | undefined> =>
    readWhole(real, path).catch((error: unknown) => {
      if (hasCode(error, "ENOENT")) return undefined;
      throw hasCode(error, "file_too_large") ? conflict(change, true) : error;
    });
  const expect = (present: Buffer | undefined): void => {
    if ((present ? revisionOf(present) : null) !== revision) throw conflict(change, present !== undefined);
  };

  return saves.run(real, async () => {
    const present = await readPresent();
    if (!isRepeat) expect(present);
    const bytes = encode(text, change.format ?? (present && decode(present, path).format));
    if (bytes.length > MAX_TEXT_BYTES) throw tooLarge(path);
    // Check the revision again just before the rename, since another program may change the file while we write.
    if (!present?.equals(bytes)) await replaceFile(real, bytes, async () => expect(await readPresent()));
    return revisionOf(bytes);
  });
}

async function readWhole(real: string, path: string): Promise<Buffer> {
  const { file, stats } = await openRegularFile(real, path);
  await using _closing = file;
  if (stats.size > MAX_TEXT_BYTES) throw tooLarge(path);
  return await file.readFile();
}

function decode(bytes: Buffer, path: string): { text: string; format: TextFormat } {
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new VibexError("file_not_text", `${JSON.stringify(path)} is binary, or text that is not UTF-8.`);
  }
  const whole = bytes.toString();
  const byteOrderMark = whole.startsWith(BYTE_ORDER_MARK);
  const text = byteOrderMark ? whole.slice(1) : whole;
  // Convert line ends only if every one is CRLF. Otherwise saving the text would not give back the same bytes.
  const isCrlf = text.includes("\r\n") && !/(?<!\r)\n|\r\r\n/.test(text);
  return {
    text: isCrlf ? text.replaceAll("\r\n", "\n") : text,
    format: { lineEnd: isCrlf ? "crlf" : "lf", byteOrderMark },
  };
}

function encode(text: string, format?: TextFormat): Buffer {
  const lines = format?.lineEnd === "crlf" ? text.replaceAll(/\r?\n/g, "\r\n") : text;
  return Buffer.from(format?.byteOrderMark ? BYTE_ORDER_MARK + lines : lines);
}

function revisionOf(bytes: Buffer): string {
  return hash("sha256", bytes).slice(0, 32);
}

function conflict({ path, revision }: TextChange, exists: boolean): VibexError {
  const what = revision === null ? "already exists" : `has ${exists ? "changed" : "been deleted"} since it was read`;
  return new VibexError("file_conflict", `${JSON.stringify(path)} ${what}. Nothing was written.`);
}

function tooLarge(path: string): VibexError {
  return new VibexError("file_too_large", `${JSON.stringify(path)} is over ${MAX_TEXT_BYTES / 2 ** 20} MiB of text.`);
}
