import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { packagePath } from "#orchestrator/package/package-path.ts";

/** Matches every file name that the build produces, and no path that leads out of the folder. */
const ASSET_PATH = /^\/(?:chunks\/)?[\w-]+(?:\.[\w-]+)+$/;

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // xterm.js and CodeMirror write style elements.
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self'",
  "img-src 'self' blob: data:",
  "connect-src 'self'",
  // Previews of forwarded ports.
  "frame-src http://127.0.0.1:* http://localhost:*",
  "frame-ancestors 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

export interface Asset {
  readonly body: Uint8Array<ArrayBuffer>;
  readonly headers: Readonly<Record<string, string>>;
}

/** Reads one file of the built renderer by its URL path, with the headers to serve it with. */
export async function readAsset(pathname: string): Promise<Asset | undefined> {
  const path = pathname === "/" ? "/index.html" : pathname;
  const type = TYPES[extname(path)];
  if (!type || !ASSET_PATH.test(path)) return undefined;
  const body = await readFile(packagePath("dist/desktop/renderer", path)).catch(() => undefined);
  const headers = {
    "content-type": type,
    // A chunk's name includes a hash of its contents, so it can be cached forever.
    "cache-control": path.startsWith("/chunks/") ? "max-age=31536000, immutable" : "no-cache",
    "content-security-policy": CONTENT_SECURITY_POLICY,
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
  };
  return body && { body, headers };
}
