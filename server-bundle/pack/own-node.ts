import { statSync } from "node:fs";
import { glob, mkdir, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import * as z from "zod";
import type { LayerFile } from "./archive.ts";
import { COMPAT_GLIBC_MINOR, COMPAT_LIBRARIES } from "./compat-layer.ts";
import { stripElf } from "./strip-elf.ts";
import { stripLocales } from "./strip-locales.ts";

const PREFIX = resolve(process.execPath, "../..");
const STANDARD_LOADER = /^\s*\/lib(64)?\/ld-linux[\w-]*\.so\.\d /m;
const SELF_TEST = "crypto.generateKeyPairSync('ed25519'); new Intl.Collator().compare('a', 'b')";

const CondaPackage = z.object({ name: z.string(), version: z.string(), license: z.string().default("") });

/** A cache key that identifies the running Node. Returns undefined if this Node cannot be shipped to a host. */
export function ownNodeCacheKey(shippedVersion: string): unknown[] | undefined {
  const sameMajor = process.versions.node.split(".")[0] === shippedVersion.split(".")[0];
  if (process.platform !== "linux" || process.versions.electron || !sameMajor) return undefined;
  return [process.execPath, statSync(process.execPath).mtimeMs, process.versions];
}

/**
 * This Node and the libraries that it finds beside itself. Nothing, if it would not run from another folder on
 * another Linux: a distribution's build, say, or one for musl, or one that needs a newer glibc than the compat layer's.
 */
export async function ownNodeFiles(scratch: string): Promise<LayerFile[] | undefined> {
  const linked = await execa("ldd", [process.execPath], {
    env: { PATH: process.env.PATH },
    extendEnv: false,
    reject: false,
  });
  if (linked.failed || !STANDARD_LOADER.test(linked.stdout)) return undefined;
  const paths = new Map([["bin/node", process.execPath]]);
  for (const [, name = "", path = ""] of linked.stdout.matchAll(/^\s*(\S+) => (.+) \(0x/gm)) {
    // The loader prints the search path as written, so only a library found relative to the program has this prefix.
    if (path.startsWith(`${dirname(process.execPath)}/../lib/`)) paths.set(`lib/${name}`, path);
    else if (!COMPAT_LIBRARIES.includes(name)) return undefined;
  }
  const files = await Promise.all(
    [...paths].map(async ([path, from]) => ({
      path,
      contents: stripLocales(stripElf(await readFile(from))),
      executable: true,
    })),
  );
  if (files.some(({ contents }) => needsNewerGlibc(contents)) || !(await runsElsewhere(files, scratch)))
    return undefined;
  return [...files, { path: "LICENSE", contents: Buffer.from(await licences()) }];
}

function needsNewerGlibc(program: Buffer): boolean {
  const mark = "\0GLIBC_2.";
  for (let at = program.indexOf(mark); at >= 0; at = program.indexOf(mark, at + 1)) {
    const minor = Number.parseInt(program.toString("latin1", at + mark.length, at + mark.length + 3), 10);
    if (minor > COMPAT_GLIBC_MINOR) return true;
  }
  return false;
}

async function runsElsewhere(files: readonly LayerFile[], scratch: string): Promise<boolean> {
  await using folder = await mkdtempDisposable(join(scratch, "vibex-scratch-"));
  for (const { path, contents } of files) {
    await mkdir(dirname(join(folder.path, path)), { recursive: true });
    await writeFile(join(folder.path, path), contents, { mode: 0o755 });
  }
  const run = await execa(join(folder.path, "bin/node"), ["-e", SELF_TEST], {
    extendEnv: false,
    env: {},
    reject: false,
  });
  return !run.failed;
}

/** Node's licence where it was installed with it, and those of the conda packages that its libraries come from. */
async function licences(): Promise<string> {
  const parts = [`Node.js ${process.version}: https://github.com/nodejs/node/blob/${process.version}/LICENSE`];
  const find = async (pattern: string) => (await Array.fromAsync(glob(pattern, { cwd: PREFIX }))).sort();
  for (const record of await find("conda-meta/*.json")) {
    const { name, version, license } = CondaPackage.parse(JSON.parse(await readFile(join(PREFIX, record), "utf8")));
    parts.push(`${name} ${version}, from conda-forge: ${license}`);
  }
  for (const licence of await find("{.,share/doc/node,share/doc/nodejs,share/icu/*.*}/LICENSE")) {
    parts.push("", await readFile(join(PREFIX, licence), "utf8"));
  }
  return `${parts.join("\n")}\n`;
}
