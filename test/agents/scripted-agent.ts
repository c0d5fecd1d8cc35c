import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Machine } from "../support/machine.ts";

const folder = join(import.meta.dirname, "scripted");

/** The scripted agent's command on the target `local`. scripted/agent.mjs lists what a prompt can make it do. */
export const localScriptedAgent = join(folder, "agent.sh");

/** Puts the scripted agent on a test host, for all of its accounts, and gives its command there. */
export async function installScriptedAgent(machine: Machine): Promise<string> {
  for (const name of await readdir(folder)) {
    await machine.writeFile(`/opt/scripted/${name}`, await readFile(join(folder, name)), { mode: 0o755 });
  }
  return "/opt/scripted/agent.sh";
}
