import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type BuildRecord, DIST } from "./build-record.ts";
import type { Recipe } from "./recipe.ts";

export function appRecipe(version: string, build: BuildRecord): Recipe {
  const description = `${JSON.stringify({ name: "vibex-server", version, type: "module" })}\n`;
  return {
    cacheKey: [build.id, version],
    files: async () => [
      { path: "package.json", contents: Buffer.from(description) },
      ...(await Promise.all(
        build.appFiles.map(async (path) => ({ path, contents: await readFile(join(DIST, "app", path)) })),
      )),
    ],
  };
}
