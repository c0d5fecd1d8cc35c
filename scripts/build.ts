import { hash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { glob, mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { BuildOptions, OutputFile } from "esbuild";
import writeFileAtomic from "write-file-atomic";
import type { BuildRecord } from "#server-bundle/pack/build-record.ts";
import { BUILD_STAMP, fingerprint, isBuilt, ROOT } from "./launcher/stamp.cjs";

/** A process that started before a rebuild still loads its old chunks on demand, so they stay this long. */
const KEEP_OLD_CHUNKS_MS = 24 * 60 * 60 * 1000;

export interface Built {
  readonly files: readonly OutputFile[];
  /** From the package's root. */
  readonly inputs: readonly string[];
}

/**
 * Brings `dist/` up to date. Several may run at once: equal sources give equal files, and each is renamed into place.
 */
export async function build(): Promise<void> {
  if (isBuilt()) return;
  const began = Date.now();
  const [app, cli, packer] = await Promise.all([
    bundle("dist/app", { main: "server-bundle/main.ts" }),
    bundle("dist/cli", { main: "orchestrator/cli/start.ts" }, {}, "orchestrator/cli/main.ts"),
    bundle("dist", { pack: "server-bundle/pack/main.ts" }, { splitting: false }),
  ]);
  const parts = [app, cli, packer];
  const files = parts.flatMap((part) => part.files);
  const isChunk = (file: OutputFile) => dirname(file.path).endsWith("chunks");
  await Promise.all(files.filter(isChunk).map((file) => write(file.path, file.contents)));
  await Promise.all(files.filter((file) => !isChunk(file)).map((file) => write(file.path, file.contents)));
  await write(join(ROOT, "dist/build.json"), Buffer.from(JSON.stringify(await describe(app, packer))));
  await removeOldChunks(new Set(files.map((file) => file.path)));

  const sources = parts.flatMap((part) => part.inputs).filter((path) => !path.includes("node_modules/"));
  const inputs = [
    ...new Set([
      ...sources,
      "package.json",
      "package-lock.json",
      "node_modules/.package-lock.json",
      "scripts/build.ts",
    ]),
  ];
  // A file saved during the build may not be in it, so the next run must build again.
  if (inputs.some((path) => (statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0) > began)) {
    return await rm(BUILD_STAMP, { force: true });
  }
  const outputs = ["dist/build.json", ...files.filter((file) => !isChunk(file)).map((file) => fromRoot(file.path))];
  const stamp = Object.fromEntries([...inputs, ...outputs].map((path) => [path, fingerprint(path)]));
  await writeFileAtomic(BUILD_STAMP, JSON.stringify(stamp), { fsync: false });
}

/** Bundles for Node, in memory. */
export async function bundle(
  outdir: string,
  entryPoints: Record<string, string>,
  options: BuildOptions = {},
  ...needs: string[]
): Promise<Built> {
  const entries = [...Object.values(entryPoints), ...needs];
  if (!entries.every((path) => existsSync(join(ROOT, path)))) return { files: [], inputs: entries };
  const esbuild = await import("esbuild");
  const result = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node24",
    minify: true,
    keepNames: true,
    legalComments: "none",
    // The first two come from the native layer. The rest are optional add-ons that ssh2 and ws try and do without.
    external: ["node-pty", "better-sqlite3", "cpu-features", "*.node", "bufferutil", "utf-8-validate"],
    // CommonJS packages expect these, and an ES module has neither.
    banner: { js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
    logLevel: "silent",
    ...options,
    write: false,
    metafile: true,
  });
  return {
    files: result.outputFiles,
    inputs: Object.keys(result.metafile.inputs).map((path) => path.replace(/ with \{.*/, "")),
  };
}

async function describe(app: Built, packer: Built): Promise<BuildRecord> {
  const digest = (parts: readonly Uint8Array[]) => hash("sha256", Buffer.concat(parts));
  const packerSources = packer.inputs.filter((path) => path.startsWith("server-bundle/pack/")).sort();
  const lockfile = await readFile(join(ROOT, "package-lock.json"));
  const { packages } = JSON.parse(lockfile.toString()) as { packages: Record<string, BuildRecord["ripgrep"][string]> };
  const ripgrep: BuildRecord["ripgrep"] = {};
  for (const [path, { version, integrity }] of Object.entries(packages)) {
    const platform = /@vscode\/ripgrep-(.+)$/.exec(path)?.[1];
    if (platform) ripgrep[platform] = { version, integrity };
  }
  return {
    id: digest([lockfile, ...[...app.files, ...packer.files].map((file) => file.contents)]),
    packerId: digest(await Promise.all(packerSources.map((path) => readFile(join(ROOT, path))))),
    appFiles: app.files.map((file) => fromRoot(file.path).slice("dist/app/".length)),
    ripgrep,
  };
}

async function write(path: string, contents: Uint8Array): Promise<void> {
  const present = await readFile(path).catch(() => undefined);
  if (present?.equals(contents)) return;
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, Buffer.from(contents), { fsync: false });
}

async function removeOldChunks(current: ReadonlySet<string>): Promise<void> {
  for await (const found of glob("dist/**/chunks/*", { cwd: ROOT })) {
    const path = join(ROOT, found);
    const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (!current.has(path) && Date.now() - written > KEEP_OLD_CHUNKS_MS) await rm(path, { force: true });
  }
}

function fromRoot(path: string): string {
  return relative(ROOT, path).replaceAll("\\", "/");
}

if (import.meta.main) {
  await build().catch((error: unknown) => {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  });
}
