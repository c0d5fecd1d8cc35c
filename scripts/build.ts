import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { glob, mkdir, readFile, rm, utimes } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { BuildRecord } from "#server-bundle/pack/build-record.ts";
import { buildDesktop } from "./build-desktop.ts";
import { type Built, type BuiltFile, bundle } from "./esbuild-bundle.ts";
import { BUILD_STAMP, fingerprint, isBuilt, ROOT } from "./launcher/stamp.cjs";
import { notices } from "./notices.ts";
import { projectFiles } from "./project-files.ts";

/** A process that started before a rebuild still loads its old chunks on demand, so they stay this long. */
const KEEP_OLD_CHUNKS_MS = 24 * 60 * 60 * 1000;

/**
 * Brings `dist/` up to date. Several may run at once: equal sources give equal files, and each is renamed into place.
 */
export async function build(): Promise<void> {
  if (isBuilt()) return;
  const began = Date.now();
  const [desktop, server, packer, ...others] = await Promise.all([
    buildDesktop(),
    bundle("dist/app", { main: "server-bundle/main.ts" }),
    bundle("dist", { pack: "server-bundle/pack/main.ts" }, { splitting: false }),
    bundle("dist/cli", { main: "cli/start.ts" }),
    bundle("dist/library", { index: "orchestrator/index.ts" }),
  ]);
  const app = { ...server, files: [...server.files, await notices("dist/app", server.inputs)] };
  const parts = [app, packer, ...others, ...desktop];
  const read = parts.flatMap((part) => part.inputs);
  const files = [...parts.flatMap((part) => part.files), await notices("dist", read)];
  const isChunk = (file: BuiltFile) => dirname(file.path).endsWith("chunks");
  await Promise.all(files.filter(isChunk).map((file) => write(file.path, file.contents)));
  await Promise.all(files.filter((file) => !isChunk(file)).map((file) => write(file.path, file.contents)));
  await write(join(ROOT, "dist/build.json"), Buffer.from(JSON.stringify(await describe(app, packer))));
  await removeOldChunks(new Set(files.map((file) => file.path)));
  await writeStamp(read, files, began);
}

async function writeStamp(read: readonly string[], files: readonly BuiltFile[], began: number): Promise<void> {
  const inputs = [
    ...read.filter((path) => !path.includes("node_modules/")),
    ...projectFiles("scripts/{build*,esbuild-bundle,notices}.ts"),
    "package.json",
    "package-lock.json",
    "node_modules/.package-lock.json",
  ];
  // A file saved during the build may not be in it, so the next run must build again.
  const savedAt = inputs.map((path) => modifiedAt(join(ROOT, path)));
  if (savedAt.some((time) => time > began && time <= Date.now())) return rm(BUILD_STAMP, { force: true });
  const paths = [...inputs, "dist/build.json", ...files.map((file) => fromRoot(file.path))];
  const stamp = Object.fromEntries(paths.map((path) => [path, fingerprint(path)]));
  await writeFileAtomic(BUILD_STAMP, JSON.stringify(stamp), { fsync: false });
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
  const lastStamp = await readFile(BUILD_STAMP, "utf8").catch(() => "");
  const now = new Date();
  for await (const found of glob("dist/**/chunks/*", { cwd: ROOT })) {
    const path = join(ROOT, found);
    if (current.has(path)) continue;
    // Touch a chunk that was current until now, so that its age is counted from this moment.
    if (lastStamp.includes(fromRoot(path))) await utimes(path, now, now).catch(() => {});
    else if (now.getTime() - modifiedAt(path) > KEEP_OLD_CHUNKS_MS) await rm(path, { force: true });
  }
}

function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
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
