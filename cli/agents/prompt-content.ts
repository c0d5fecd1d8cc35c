import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import type { Image } from "#protocol/agents/items.ts";
import { VibexError } from "#protocol/errors.ts";
import { readStdin } from "../read-stdin.ts";

const MAX_IMAGE_BYTES = 5_000_000;
const IMAGE_TYPES: Partial<Record<string, Image["mimeType"]>> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

export function readPromptText(given: string): Promise<string> {
  return given === "-" ? readStdin() : Promise.resolve(given);
}

export async function readImage(path: string): Promise<Image> {
  const refusal = (why: string): VibexError =>
    new VibexError("invalid_input", `${path} ${why}.`, {
      next: "Give a PNG, JPEG, GIF or WebP file of this machine, of at most 5 MB.",
    });
  const mimeType = IMAGE_TYPES[extname(path).toLowerCase()];
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile()) throw refusal("is not a file");
  if (!mimeType || file.size === 0) throw refusal("is not an image");
  if (file.size > MAX_IMAGE_BYTES) throw refusal("is too large");
  return { mimeType, data: await readFile(path, "base64") };
}
