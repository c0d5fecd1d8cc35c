import { createHash, hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { glob, readFile, rm, stat, utimes } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import type { ReportProgress } from "#client/connection/progress.ts";
import { VibexError } from "#protocol/errors.ts";
import { archiveName, type Layer, LayerName, Manifest, type Platform } from "#protocol/installation/manifest.ts";
import { CLIENT_VERSION } from "../package/client-version.ts";
import { packagePath } from "../package/package-path.ts";

export interface Bundle {
  readonly manifest: Manifest;
  readonly layerPath: (layer: Layer) => string;
  /** Packs damaged layers again. Absent for a bundle folder that the user supplied. */
  readonly repack?: () => Promise<unknown>;
}

export interface BundleRequest {
  readonly platform: Platform;
  /** Whether the compat layer is wanted. Only Linux has one. */
  readonly compat: boolean;
  readonly cache: string;
  /** Defaults to this client's version. */
  readonly version?: string;
  readonly signal?: AbortSignal;
  readonly report?: ReportProgress;
}

const KEEP_UNUSED_MS = 30 * 24 * 60 * 60 * 1000;
const CACHE_ENTRY_NAME = /^(layers|downloads).((\w+-)?[0-9a-f]{64}|vibex-scratch-)|^compiled.v\d+\.\d+\.\d+-/;

/** The server bundle that matches this client, for a platform. It is packed first if it is not in the cache. */
export async function findBundle(request: BundleRequest): Promise<Bundle> {
  const { platform, compat, cache, version = CLIENT_VERSION, signal, report } = request;
  const store = resolve(cache, "layers");
  const order = { version, platform, compat, store, downloads: resolve(cache, "downloads") };
  const build = await readFile(packagePath("dist/build.json"), "utf8");
  const key = hash("sha256", JSON.stringify([build, version, platform, compat, process.execPath, process.versions]));
  const record = join(store, `manifest-${key}.json`);
  const layerPath = (layer: Layer) => join(store, archiveName(layer));

  const repack = async () => {
    const { runPacker } = await import("./run-packer.ts");
    const packed = await runPacker(order, signal, report);
    await writeFileAtomic(record, JSON.stringify(packed), { fsync: false });
    return packed;
  };
  const use = async (manifest: Manifest) => {
    // Touching the files fails if one is missing, and tells `pruneCache` that they are still in use.
    const now = new Date();
    await Promise.all([record, ...manifest.layers.map(layerPath)].map((path) => utimes(path, now, now)));
    return { manifest, layerPath, repack };
  };
  return readManifest(record)
    .then(use)
    .catch(async () => use(await repack()));
}

/** Reads a bundle folder made by `npm run bundle`. */
export async function readBundle(folder: string): Promise<Bundle> {
  const path = resolve(folder, "manifest.json");
  const manifest = await readManifest(path).catch((cause: unknown) => {
    const detail = cause instanceof z.ZodError ? z.prettifyError(cause) : VibexError.from(cause).message;
    throw new VibexError("bundle_invalid", `${path} is missing or is not a bundle's manifest.`, { detail, cause });
  });
  for (const name of LayerName.options) {
    const count = manifest.layers.filter((layer) => layer.name === name).length;
    if (count > 1 || (count === 0 && name !== "compat")) {
      throw new VibexError("bundle_invalid", `${path} must list one ${name} layer, but lists ${count}.`);
    }
  }
  return { manifest, layerPath: (layer) => resolve(folder, archiveName(layer)) };
}

/** Makes sure that a layer's archive is what the manifest says, before it is sent anywhere. */
export async function verifyLayer(bundle: Bundle, layer: Layer): Promise<void> {
  const path = bundle.layerPath(layer);
  if (await hasHash(path, layer.sha256)) return;
  const message = `The ${layer.name} layer, ${path}, is missing or does not match its checksum.`;
  if (!bundle.repack) throw new VibexError("bundle_invalid", message);
  await bundle.repack();
  if (!(await hasHash(path, layer.sha256))) throw new VibexError("pack_failed", message, { next: "Try again." });
}

/** Removes archives, downloads and compiled code that have not been written or used for a month. */
export async function pruneCache(cache: string): Promise<void> {
  for await (const found of glob(["layers/*", "downloads/*", "compiled/*/*"], { cwd: cache })) {
    // Skip names that are not ours, because VIBEX_CACHE may name a folder in which the user has their own `downloads`.
    if (!CACHE_ENTRY_NAME.test(found)) continue;
    const path = join(cache, found);
    // The entry may be gone, because another client may be pruning too.
    const stats = await stat(path).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > KEEP_UNUSED_MS) await rm(path, { recursive: true, force: true });
  }
}

async function readManifest(path: string): Promise<Manifest> {
  return Manifest.parse(JSON.parse(new TextDecoder().decode(await readFile(path))));
}

async function hasHash(path: string, sha256: string): Promise<boolean> {
  const digest = createHash("sha256");
  return pipeline(createReadStream(path, { highWaterMark: 1024 * 1024 }), digest).then(
    () => digest.digest("hex") === sha256,
    () => false,
  );
}
