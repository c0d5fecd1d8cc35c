import { buffer } from "node:stream/consumers";
import xz from "xz-decompress";
import { VibexError } from "#protocol/errors.ts";
import { readArchive } from "./archive.ts";
import { download, downloadChecked, mirror } from "./download.ts";
import type { PackContext } from "./recipe.ts";

interface Request {
  readonly suite: string;
  readonly architecture: string;
  readonly names: readonly string[];
}

/** A `.deb` is an `ar` archive: see deb(5). */
const AR = { magicBytes: 8, headerBytes: 60, sizeField: [48, 58] } as const;

/** The regular files of these packages. Each is checked against the index, and the index against the release file. */
export async function readDebianPackages(request: Request, context: PackContext): Promise<Map<string, Buffer>> {
  const base = mirror("VIBEX_DEBIAN_MIRROR", "https://deb.debian.org/debian");
  const index = await readIndex(`${base}/dists/${request.suite}`, request.architecture, context);
  const files = new Map<string, Buffer>();
  for (const name of request.names) {
    const stanza = index.find((candidate) => candidate.startsWith(`Package: ${name}\n`)) ?? "";
    const path = /^Filename: (\S+)$/m.exec(stanza)?.[1];
    const sha256 = /^SHA256: ([0-9a-f]{64})$/m.exec(stanza)?.[1];
    if (!path || !sha256) throw new VibexError("download_corrupt", `Debian's index does not list ${name}.`);
    const data = dataMember(await downloadChecked(`${base}/${path}`, sha256, context), name);
    for (const [path, contents] of await readArchive(await unxz(data), () => true)) files.set(path, contents);
  }
  return files;
}

async function readIndex(suite: string, architecture: string, context: PackContext): Promise<string[]> {
  const path = `main/binary-${architecture}/Packages.xz`;
  const release = (await download(`${suite}/InRelease`, context)).toString();
  const sha256 = [...release.matchAll(/^ ([0-9a-f]{64}) +\d+ (\S+)$/gm)].find((line) => line[2] === path)?.[1];
  if (!sha256) throw new VibexError("download_corrupt", `Debian's release file does not list ${path}.`);
  return (await unxz(await downloadChecked(`${suite}/${path}`, sha256, context))).toString().split(/\n\n+/);
}

function dataMember(deb: Buffer, name: string): Buffer {
  for (let at: number = AR.magicBytes; at < deb.length; ) {
    const header = deb.toString("latin1", at, at + AR.headerBytes);
    const size = Number(header.slice(...AR.sizeField));
    at += AR.headerBytes;
    if (header.startsWith("data.tar.xz")) return deb.subarray(at, at + size);
    at += Math.abs(size + (size % 2));
  }
  throw new VibexError("download_corrupt", `Debian's ${name} has no data.tar.xz.`);
}

function unxz(compressed: Buffer): Promise<Buffer> {
  return buffer(new xz.XzReadableStream(ReadableStream.from([compressed])));
}
