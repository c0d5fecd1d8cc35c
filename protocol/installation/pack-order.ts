import * as z from "zod";
import type { ErrorShape } from "../errors.ts";
import { Manifest, Platform } from "./manifest.ts";

/** What the client asks of the packer, which it runs as a process. */
export const PackRequest = z.object({
  version: Manifest.shape.version,
  platform: Platform,
  compat: z.boolean(),
  store: z.string(),
  downloads: z.string(),
});
export type PackRequest = z.infer<typeof PackRequest>;

/** A line of the packer's output: any number of progress reports, and then the manifest or an error. */
export type PackReport =
  | { readonly detail: string; readonly bytes?: { readonly done: number; readonly total: number } }
  | { readonly manifest: Manifest }
  | { readonly error: ErrorShape };
