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
  /** Cheap to find, and different whenever the files would be: the key under which the archive is cached. */
  readonly source: unknown;
  readonly files: () => Promise<LayerFile[]>;
}

export function isThisMachine(platform: Platform): boolean {
  return platform === `${process.platform}-${process.arch}`;
}
