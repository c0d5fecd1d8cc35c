import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readProcess, signalProcess } from "#node-common/processes/process-table.ts";
import type { Layout } from "./layout.ts";

const KILL_AFTER_MS = 2_000;
const POLL_MS = 20;
/** A keeper's folder of notes ends in its process id. The one with no id was a server's, in version 0.1.0. */
const NOTES_FOLDER = /^commands(?:\.(\d+))?$/;

/** Hangs a process group up, and kills what is left of it after a moment. */
export async function endGroup(leader: number): Promise<void> {
  if (!signalProcess(-leader, "SIGHUP")) return;
  for (let waited = 0; waited < KILL_AFTER_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    if (!signalProcess(-leader, 0)) return;
  }
  signalProcess(-leader, "SIGKILL");
}

/** Notes a command of this keeper, so that it does not go on unseen if the keeper is killed. */
export function noteGroup({ runDir }: Layout, leader: number): Disposable {
  const folder = join(runDir, `commands.${process.pid}`);
  const path = join(folder, nameOf(leader) ?? "gone");
  // The disk may be full or read-only, and the command may be the one that mends that.
  const ifPossible = (change: () => void): void => void Promise.try(change).catch(() => {});
  ifPossible(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(path, "");
  });
  return { [Symbol.dispose]: () => ifPossible(() => rmSync(path, { force: true })) };
}

/** Ends the commands of every keeper but these. */
export function endAbandonedGroups({ runDir }: Layout, keeperPids: readonly (number | undefined)[]): void {
  for (const folder of readdirSync(runDir)) {
    const match = NOTES_FOLDER.exec(folder);
    if (!match || keeperPids.includes(Number(match[1]))) continue;
    for (const name of readdirSync(join(runDir, folder))) {
      const leader = Number.parseInt(name, 10);
      if (name === nameOf(leader)) void endGroup(leader);
    }
    rmSync(join(runDir, folder), { recursive: true, force: true });
  }
}

/** With its start, since the id alone may be another process's by now. */
function nameOf(pid: number): string | undefined {
  const entry = readProcess(pid);
  return entry && `${pid}-${entry.startedAt}`;
}
