import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { VibexError } from "#protocol/errors.ts";
import type { PackContext } from "./recipe.ts";

/** A download fails after this long with no data. There is no limit on its total time. */
const SILENCE_LIMIT_MS = 30_000;
/** Several times the largest file that is ever asked for, Node's archive. */
const DOWNLOAD_LIMIT_BYTES = 256 * 1024 * 1024;

/** A file with a known SHA-256, from the cache if it is there. */
export async function downloadChecked(url: string, sha256: string, context: PackContext): Promise<Buffer> {
  const kept = join(context.downloads, sha256);
  const cached = await readFile(kept).catch(() => undefined);
  if (cached && hash("sha256", cached) === sha256) return cached;
  const contents = await download(url, context);
  if (hash("sha256", contents) !== sha256) {
    throw new VibexError("download_corrupt", `${withoutLogin(url)} does not match its published checksum.`);
  }
  await writeFileAtomic(kept, contents, { fsync: false });
  return contents;
}

export async function download(url: string, { report }: PackContext): Promise<Buffer> {
  const abort = new AbortController();
  const silence = setTimeout(() => abort.abort(new Error("the server went silent")), SILENCE_LIMIT_MS);
  try {
    const response = await fetch(withoutLogin(url), { signal: abort.signal, headers: loginHeaders(url) });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const total = Number(response.headers.get("content-length"));
    const chunks: Uint8Array[] = [];
    let done = 0;
    for await (const chunk of response.body as ReadableStream<Uint8Array>) {
      silence.refresh();
      chunks.push(chunk);
      done += chunk.length;
      if (done > DOWNLOAD_LIMIT_BYTES) throw new Error("it is larger than 256 MiB");
      report(`downloading ${posix.basename(url)}`, total >= done ? { done, total } : undefined);
    }
    return Buffer.concat(chunks);
  } catch (cause) {
    throw new VibexError("download_failed", `Could not download ${withoutLogin(url)}: ${reason(cause)}.`, { cause });
  } finally {
    clearTimeout(silence);
  }
}

/** The base URL in this environment variable, or else the official one. */
export function mirror(variable: string, official: string): string {
  const url = process.env[variable]?.trim() || official;
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) {
    throw new VibexError("download_failed", `${variable} is not an http or https URL.`, {
      next: `Set it to a URL such as ${official}, or unset it.`,
    });
  }
  return url.replace(/\/+$/, "");
}

/** `fetch` refuses a URL with a password in it, and no message may show one. */
function withoutLogin(url: string): string {
  return Object.assign(new URL(url), { username: "", password: "" }).href;
}

function loginHeaders(url: string): Record<string, string> {
  const { username, password } = new URL(url);
  if (!username) return {};
  return { authorization: `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64")}` };
}

/** `fetch` says only "fetch failed", and keeps what happened in the cause. */
function reason(error: unknown): string {
  return error instanceof Error ? (error.cause ? reason(error.cause) : error.message || error.name) : String(error);
}
