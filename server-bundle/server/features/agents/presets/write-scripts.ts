import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import browser from "./scripts/browser.sh" with { type: "text" };
import pi from "./scripts/pi.sh" with { type: "text" };
import piExtension from "./scripts/pi-extension.mjs" with { type: "text" };

const SCRIPTS = { "browser.sh": browser, "xdg-open": browser, "pi.sh": pi, "pi-extension.js": piExtension };

/** Puts the scripts where agents can run them. A version's own folder will not do, as agents outlive it. */
export async function writeScripts(stateDir: string): Promise<string> {
  const folder = join(stateDir, "agent-scripts");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const [name, text] of Object.entries(SCRIPTS)) {
    const path = join(folder, name);
    if ((await readFile(path, "utf8").catch(() => "")) !== text)
      await writeFileAtomic(path, text, { mode: 0o700, fsync: false });
  }
  return folder;
}
