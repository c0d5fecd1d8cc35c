import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { entries, Header } from "tar";

export interface LayerFile {
  /** With forward slashes, on every client. */
  readonly path: string;
  readonly contents: Buffer;
  /** Set explicitly, not read from the disk: Windows has no execute bit, and a umask would change the hash. */
  readonly executable?: boolean;
}

export interface Archive {
  readonly contents: Buffer;
  readonly unpackedBytes: number;
}

const TAR_BLOCK_BYTES = 512;
/** Pieces are compressed on all cores. A gzip file is a series of members, and every reader joins them. */
const GZIP_MEMBER_BYTES = 8 * 1024 * 1024;
const GZIP_SYSTEM_OFFSET = 9;
const GZIP_SYSTEM_UNIX = 3;
/** Any fixed time will do, so long as it is not zero, of which GNU tar warns. */
const FIXED_TIME = new Date("2020-01-01T00:00:00Z");

/** A plain ustar archive in gzip, whose bytes depend on nothing but the files given. */
export async function createArchive(files: readonly LayerFile[]): Promise<Archive> {
  const tar = Buffer.concat([...tarBlocks(files)]);
  const members: Promise<Buffer>[] = [];
  for (let start = 0; start < tar.length; start += GZIP_MEMBER_BYTES) {
    members.push(gzipMember(tar.subarray(start, start + GZIP_MEMBER_BYTES)));
  }
  return { contents: Buffer.concat(await Promise.all(members)), unpackedBytes: tar.length };
}

/** The regular files of a tar archive, gzipped or not, that `wanted` picks, by their path. */
export async function readArchive(
  archive: Uint8Array,
  wanted: (path: string) => boolean,
): Promise<Map<string, Buffer>> {
  const found = new Map<string, Buffer>();
  for await (const entry of entries(archive)) {
    if (entry.type === "File" && wanted(entry.path)) found.set(entry.path, Buffer.from(await entry.bytes()));
  }
  return found;
}

function* tarBlocks(files: readonly LayerFile[]): Generator<Buffer> {
  const folders = new Set<string>();
  for (const { path, contents, executable } of files.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    for (const slash of path.matchAll(/\//g)) {
      const folder = path.slice(0, slash.index + 1);
      if (!folders.has(folder)) yield tarHeader(folder, 0o755, 0);
      folders.add(folder);
    }
    yield tarHeader(path, executable ? 0o755 : 0o644, contents.length);
    yield contents;
    yield Buffer.alloc(-contents.length & (TAR_BLOCK_BYTES - 1));
  }
  yield Buffer.alloc(2 * TAR_BLOCK_BYTES);
}

function tarHeader(path: string, mode: number, size: number): Buffer {
  const block = Buffer.alloc(TAR_BLOCK_BYTES);
  const type = path.endsWith("/") ? "Directory" : "File";
  const needsPax = new Header({ path, mode, size, type, uid: 0, gid: 0, mtime: FIXED_TIME }).encode(block);
  if (needsPax) throw new Error(`The path ${path} does not fit a ustar header.`);
  return block;
}

async function gzipMember(piece: Buffer): Promise<Buffer> {
  const member = await promisify(gzip)(piece, { chunkSize: 1024 * 1024 });
  member[GZIP_SYSTEM_OFFSET] = GZIP_SYSTEM_UNIX;
  return member;
}
