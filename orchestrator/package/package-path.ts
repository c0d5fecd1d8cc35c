import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** A file of this package, such as `dist/cli/main.js`, found alike from the source and from any built chunk. */
export function packagePath(...segments: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve("#package.json")), ...segments);
}
