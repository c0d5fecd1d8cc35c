import { hash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { hasCode } from "#protocol/errors.ts";
import { archiveName, Layer, type LayerName, type Manifest } from "#protocol/installation/manifest.ts";
import { PROTOCOL_RANGE } from "#protocol/session/version.ts";
import { appRecipe } from "./app-layer.ts";
import { createArchive } from "./archive.ts";
import { readBuildRecord } from "./build-record.ts";
import { compatRecipe } from "./compat-layer.ts";
import { nativeRecipe } from "./native-layer.ts";
import type { PackContext, Recipe } from "./recipe.ts";
import { runtimeRecipe } from "./runtime-layer.ts";

export interface PackRequest extends PackContext {
  readonly version: string;
  readonly compat: boolean;
  /** Where the archives go. */
  readonly store: string;
}

/** The holder renews its lock as it works, so this only bounds how long a killed holder blocks other processes. */
const LOCK_STALE_MS = 15_000;
const LOCK_POLL_MS = 100;

/** Puts each layer's archive in the store, unless it is already there with the right hash. */
export async function packBundle(request: PackRequest): Promise<Manifest> {
  const { version, platform, store, downloads } = request;
  await Promise.all([store, downloads].map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
  const build = readBuildRecord();
  const recipes: [LayerName, Recipe][] = [
    ["runtime", runtimeRecipe(request)],
    ["native", nativeRecipe(request, build)],
    ["app", appRecipe(version, build)],
  ];
  if (request.compat && platform.startsWith("linux-")) recipes.push(["compat", compatRecipe(request)]);

  const layers: Layer[] = [];
  for (const [name, recipe] of recipes) {
    const key = hash("sha256", JSON.stringify([build.packerId, platform, recipe.cacheKey]));
    const record = join(store, `${name}-${key}.json`);
    layers.push((await storedLayer(record, store)) ?? (await packLayer(name, recipe, record, request)));
  }
  return { version, platform, protocol: PROTOCOL_RANGE, layers };
}

async function storedLayer(record: string, store: string): Promise<Layer | undefined> {
  try {
    const layer = Layer.parse(JSON.parse(await readFile(record, "utf8")));
    return hash("sha256", await readFile(join(store, archiveName(layer)))) === layer.sha256 ? layer : undefined;
  } catch {
    return undefined;
  }
}

async function packLayer(
  name: LayerName,
  recipe: Recipe,
  record: string,
  { store, report }: PackRequest,
): Promise<Layer> {
  report(`packing ${name}`);
  const release = await takeLock(record);
  try {
    const packedMeanwhile = await storedLayer(record, store);
    if (packedMeanwhile) return packedMeanwhile;
    const files = await recipe.files();
    report(`packing ${name}`);
    const { contents, unpackedBytes } = await createArchive(files);
    const layer = { name, sha256: hash("sha256", contents), bytes: contents.length, unpackedBytes };
    await writeFileAtomic(join(store, archiveName(layer)), contents, { fsync: false });
    await writeFileAtomic(record, JSON.stringify(layer), { fsync: false });
    return layer;
  } finally {
    await release().catch(() => {});
  }
}

/** The lock only avoids duplicate work. Every write is atomic and reproducible, so losing the lock does no harm. */
async function takeLock(path: string): Promise<() => Promise<void>> {
  for (; ; await sleep(LOCK_POLL_MS)) {
    try {
      return await lock(path, { realpath: false, stale: LOCK_STALE_MS, onCompromised() {} });
    } catch (error) {
      // The library's own `retries` would also wait for ever on a full or read-only disk.
      if (!hasCode(error, "ELOCKED")) throw error;
    }
  }
}
