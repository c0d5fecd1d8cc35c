import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createProgram } from "#cli/program.ts";
import { ROOT } from "./launcher/stamp.cjs";
import { cliPage } from "./reference/cli-page.ts";
import { errorPage } from "./reference/error-page.ts";
import { protocolPage } from "./reference/protocol-page.ts";

/** The pages of the manual that come from the code, by their path. */
export function generatedPages(): [path: string, text: string][] {
  return [
    ["docs/reference/cli.md", cliPage(createProgram())],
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
