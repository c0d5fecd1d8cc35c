import * as z from "zod";

export const Platform = z.enum(["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"]);
export type Platform = z.infer<typeof Platform>;

/**
 * What each archive unpacks to:
 * - runtime: `bin/node`, and `lib/` where that Node is dynamically linked
 * - native: the contents of a `node_modules` folder, with ripgrep at `bin/rg`
 * - app: `main.js` and its chunks
 * - compat: a glibc loader as `ld.so`, with its libraries beside it
 */
export const LayerName = z.enum(["runtime", "native", "app", "compat"]);
export type LayerName = z.infer<typeof LayerName>;

export const Layer = z.object({
  name: LayerName,
  /** Of the archive, which a bundle folder holds as `<sha256>.tar.gz`. */
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
  bytes: z.int().nonnegative(),
  unpackedBytes: z.int().nonnegative(),
});
export type Layer = z.infer<typeof Layer>;

/** `manifest.json`, in a bundle folder and in each version's folder on a host. */
export const Manifest = z.object({
  version: z.string().regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/),
  platform: Platform,
  protocol: z.object({ min: z.int().positive(), max: z.int().positive() }),
  layers: z.array(Layer),
});
export type Manifest = z.infer<typeof Manifest>;

export function archiveName(layer: Layer): string {
  return `${layer.sha256}.tar.gz`;
}
