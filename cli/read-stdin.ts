import { isUtf8 } from "node:buffer";
import { MAX_TEXT_BYTES } from "#protocol/contract/file-limits.ts";
import { VibexError } from "#protocol/errors.ts";

/** Reads all of stdin as UTF-8. Other encodings are refused, because the text would be stored damaged. */
export async function readStdin({ keepByteOrderMark = false } = {}): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_TEXT_BYTES) {
      throw new VibexError("file_too_large", `The input is over ${MAX_TEXT_BYTES / 2 ** 20} MiB.`);
    }
  }
  const bytes = Buffer.concat(chunks);
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new VibexError("file_not_text", "The input is binary, or text that is not UTF-8.", {
      next: "Save it as UTF-8. `vibex cp` copies any file as it is.",
    });
  }
  return new TextDecoder("utf-8", { ignoreBOM: keepByteOrderMark }).decode(bytes);
}
