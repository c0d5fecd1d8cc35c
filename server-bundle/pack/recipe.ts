import type { Platform } from "#protocol/installation/manifest.ts";
import type { LayerFile } from "./archive.ts";

export interface PackContext {
  readonly platform: Platform;
  /** Where downloads are kept, and where scratch folders go. */
  readonly downloads: string;
  readonly report: (detail: string, bytes?: { done: number; total: number }) => void;
}

/** How to make one layer. */
export interface Recipe {
  /** Identifies the cached archive. It must be cheap to compute, and must change whenever the files would. */
  readonly cacheKey: unknown;
  readonly files: () => Promise<LayerFile[]>;
}

export function isThisMachine(platform: Platform): boolean {
  return platform === `${process.platform}-${process.arch}`;
}
