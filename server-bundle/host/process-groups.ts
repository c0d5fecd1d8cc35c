import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readProcess, signalProcess } from "#node-common/processes/process-table.ts";
import type { Layout } from "./layout.ts";

const KILL_AFTER_MS = 2_000;
const POLL_MS = 20;
/**
 * Matches the folder in which a keeper records its commands, which ends in the keeper's pid. In version 0.1.0 the
 * server kept one, with no pid.
 */
const RECORDS_FOLDER = /^commands(?:\.(\d+))?$/;

/** Sends SIGHUP to a process group, and SIGKILL if any of it is left after a grace period. */
export async function endGroup(leader: number): Promise<void> {
  if (!signalProcess(-leader, "SIGHUP")) return;
  for (let waited = 0; waited < KILL_AFTER_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    if (!signalProcess(-leader, 0)) return;
  }
  signalProcess(-leader, "SIGKILL");
}

/** Records a command's process group on disk, so that the server can end it if this keeper is killed. */
export function recordGroup({ runDir }: Layout, leader: number): Disposable {
  const folder = join(runDir, `commands.${process.pid}`);
  const path = join(folder, nameOf(leader) ?? "gone");
  // Ignore failures: the disk may be full or read-only, and this command may be the one that fixes that.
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
    const match = RECORDS_FOLDER.exec(folder);
    if (!match || keeperPids.includes(Number(match[1]))) continue;
    for (const name of readdirSync(join(runDir, folder))) {
      const leader = Number.parseInt(name, 10);
      if (name === nameOf(leader)) void endGroup(leader);
    }
    rmSync(join(runDir, folder), { recursive: true, force: true });
  }
}

/** A process's pid with its start time, since the pid alone may have been reused. */
function nameOf(pid: number): string | undefined {
  const entry = readProcess(pid);
  return entry && `${pid}-${entry.startedAt}`;
}
