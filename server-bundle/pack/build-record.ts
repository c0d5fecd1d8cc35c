import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import * as z from "zod";

/** `dist/build.json`, which the build writes for the packer. */
const BuildRecord = z.object({
  /** Changes whenever any layer could. */
  id: z.string(),
  /** Changes with the packer's own source. */
  packerId: z.string(),
  /** Within `dist/app`, where chunks of earlier builds may lie too. */
  appFiles: z.array(z.string()),
  /** From the lockfile, by platform. */
  ripgrep: z.record(z.string(), z.object({ version: z.string(), integrity: z.string() })),
});
export type BuildRecord = z.infer<typeof BuildRecord>;

export const DIST = join(dirname(createRequire(import.meta.url).resolve("#package.json")), "dist");

export function readBuildRecord(): BuildRecord {
  return BuildRecord.parse(JSON.parse(readFileSync(join(DIST, "build.json"), "utf8")));
}
