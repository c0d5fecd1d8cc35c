import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { glob, mkdtempDisposable, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { type LayerFile, readArchive } from "./archive.ts";
import type { BuildRecord } from "./build-record.ts";
import type { PackContext, Recipe } from "./recipe.ts";
import { stripElf } from "./strip-elf.ts";

const NPM_TIMEOUT_MS = 5 * 60_000;
const resolve = createRequire(import.meta.url).resolve;

/**
 * The recipe for the native layer: node-pty, better-sqlite3 and ripgrep. The first two ship every platform's build in
 * one package. ripgrep has a separate package for each platform, which may have to be downloaded.
 */
export function nativeRecipe(context: PackContext, build: BuildRecord): Recipe {
  const { platform } = context;
  const addOns = {
    "node-pty": ["lib/{index,terminal,unixTerminal,eventEmitter2,utils}.js", `prebuilds/${platform}/*`],
    "better-sqlite3": [
      "lib/{index,database,binding,sqlite-error,util}.js",
      "lib/methods/*.js",
      `prebuilds/${platform}.node`,
    ],
  };
  const locked = build.ripgrep[platform];
  if (!locked) throw new VibexError("bundle_invalid", `This build records no ripgrep version for ${platform}.`);
  return {
    cacheKey: [locked, Object.keys(addOns).map((name) => readFileSync(resolve(`${name}/package.json`), "utf8"))],
    async files() {
      const name = `@vscode/ripgrep-${platform}`;
      const [program, licence] = (await readInstalledRipgrep(name)) ?? (await fetchRipgrep(name, locked, context));
      const parts = await Promise.all(Object.entries(addOns).map(([addOn, patterns]) => packageFiles(addOn, patterns)));
      return [
        ...parts.flat(),
        { path: "bin/rg", contents: stripElf(program), executable: true },
        { path: "bin/rg.LICENSE", contents: licence },
      ];
    },
  };
}

async function packageFiles(name: string, patterns: readonly string[]): Promise<LayerFile[]> {
  const folder = dirname(resolve(`${name}/package.json`));
  const files: LayerFile[] = [];
  for await (const found of glob(["package.json", "LICENSE", ...patterns], { cwd: folder })) {
    const path = `${name}/${found.replaceAll("\\", "/")}`;
    files.push({
      path,
      contents: stripElf(await readFile(join(folder, found))),
      // Prebuilt files are marked executable, because on macOS node-pty runs its spawn-helper as a program.
      executable: found.startsWith("prebuilds"),
    });
  }
  return files;
}

type Ripgrep = [program: Buffer, licence: Buffer];

async function readInstalledRipgrep(name: string): Promise<Ripgrep | undefined> {
  try {
    const resolveBeside = createRequire(resolve("@vscode/ripgrep")).resolve;
    return [await readFile(resolveBeside(`${name}/bin/rg`)), await readFile(resolveBeside(`${name}/LICENSE`))];
  } catch (error) {
    if (hasCode(error, "MODULE_NOT_FOUND")) return undefined;
    throw error;
  }
}

/** Downloads ripgrep with `npm pack`, because npm knows the user's registry, proxy and login. */
async function fetchRipgrep(
  name: string,
  locked: { version: string; integrity: string },
  context: PackContext,
): Promise<Ripgrep> {
  const spec = `${name}@${locked.version}`;
  context.report(`downloading ${spec}`);
  await using folder = await mkdtempDisposable(join(context.downloads, "vibex-scratch-"));
  const npm = await execa(
    "npm",
    ["pack", spec, "--ignore-scripts", "--prefer-offline", "--json=false", "--loglevel=error"],
    {
      cwd: folder.path,
      stdin: "ignore",
      timeout: NPM_TIMEOUT_MS,
      reject: false,
    },
  );
  if (npm.failed) {
    throw new VibexError("download_failed", `npm could not fetch ${spec}.`, {
      detail: npm.stderr || npm.shortMessage,
      next: `Check that \`npm view ${spec}\` works on this machine, then try again.`,
    });
  }
  const archive = await readFile(join(folder.path, npm.stdout.trim()));
  const matchesChecksum = locked.integrity === `sha512-${hash("sha512", archive, "base64")}`;
  const files = matchesChecksum ? await readArchive(archive, () => true) : undefined;
  const [program, licence] = [files?.get("package/bin/rg"), files?.get("package/LICENSE")];
  if (!program || !licence) throw new VibexError("download_corrupt", `${spec} does not match its recorded checksum.`);
  return [program, licence];
}
