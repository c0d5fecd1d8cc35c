import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ROOT } from "./launcher/stamp.cjs";
import { errorPage } from "./reference/error-page.ts";
import { protocolPage } from "./reference/protocol-page.ts";

/** The pages of the manual that come from the code, by their path. */
export function generatedPages(): [path: string, text: string][] {
  return [
    ["docs/reference/protocol.md", protocolPage()],
    ["docs/troubleshooting.md", errorPage()],
  ];
}

if (import.meta.main) {
  for (const [path, text] of generatedPages()) {
    await mkdir(dirname(join(ROOT, path)), { recursive: true });
    await writeFile(join(ROOT, path), text);
  }
}
