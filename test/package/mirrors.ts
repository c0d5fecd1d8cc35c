import { hash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import manifest from "#package.json" with { type: "json" };
import { createArchive } from "#server-bundle/pack/archive.ts";
import { startFileServer } from "./file-server.ts";

export async function archiveOf(files: Record<string, string>): Promise<Buffer> {
  const entries = Object.entries(files).map(([path, text]) => ({
    path,
    contents: Buffer.from(text),
    executable: true,
  }));
  return (await createArchive(entries)).contents;
}

/** Laid out as Node's download site is, with `program` as one platform's `bin/node`. */
export async function startNodeMirror(platform: string, program: string) {
  const release = `v${manifest.config.nodeVersion}`;
  const folder = `node-${release}-${platform}`;
  const archive = await archiveOf({
    [`${folder}/bin/node`]: program,
    [`${folder}/LICENSE`]: "Node's licence",
    [`${folder}/include/node.h`]: "",
  });
  const server = await startFileServer();
  const archivePath = `/${release}/${folder}.tar.gz`;
  const sums = `${"0".repeat(64)}  ${folder}.tar.xz\n${hash("sha256", archive)}  ${folder}.tar.gz\n`;
  server.files.set(archivePath, archive).set(`/${release}/SHASUMS256.txt`, sums);
  return { ...server, archivePath };
}

/** Laid out as a Debian archive is, with these packages and their files. */
export async function startDebianMirror(architecture: string, packages: Record<string, Record<string, string>>) {
  const server = await startFileServer();
  const stanzas = [];
  for (const [name, files] of Object.entries(packages)) {
    const deb = Buffer.concat([
      Buffer.from("!<arch>\n"),
      ...arMember("debian-binary", Buffer.from("2.0\n")),
      ...arMember("control.tar.xz", Buffer.from("odd")),
      ...arMember("data.tar.xz", await xz(gunzipSync(await archiveOf(files)))),
    ]);
    server.files.set(`/pool/${name}.deb`, deb);
    stanzas.push(`Package: ${name}-dev\nFilename: pool/wrong.deb\nSHA256: ${"0".repeat(64)}\n`);
    stanzas.push(`Package: ${name}\nFilename: pool/${name}.deb\nSHA256: ${hash("sha256", deb)}\n`);
  }
  const index = await xz(Buffer.from(stanzas.join("\n")));
  const path = `main/binary-${architecture}/Packages.xz`;
  const line = (algorithm: string) => ` ${hash(algorithm, index)}  ${index.length} ${path}`;
  server.files.set(`/dists/bookworm/${path}`, index);
  server.files.set("/dists/bookworm/InRelease", `MD5Sum:\n${line("md5")}\nSHA256:\n${line("sha256")}\n`);
  return server;
}

function arMember(name: string, contents: Buffer): Buffer[] {
  const header = `${name.padEnd(48)}${String(contents.length).padEnd(10)}\`\n`;
  return [Buffer.from(header), contents, Buffer.from(contents.length % 2 ? "\n" : "")];
}

async function xz(input: Buffer): Promise<Buffer> {
  return Buffer.from((await execa("xz", ["-1"], { input, encoding: "buffer", stripFinalNewline: false })).stdout);
}
