import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The path of a file in this package, such as `dist/cli/main.js`. It works both from source and from the build. */
export function packagePath(...segments: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve("#package.json")), ...segments);
}
