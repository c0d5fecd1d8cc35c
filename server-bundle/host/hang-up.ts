import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses, readProcess, signalProcess } from "#node-common/processes/process-table.ts";

/** How long programs get to save their work and exit. */
const GRACE_MS = 2_000;
const POLL_MS = 10;

/**
 * Ends a terminal much as closing its window would. Every job of its session gets SIGHUP. What is then left of the
 * shell's own group and of the foreground job gets SIGKILL. A background job under `nohup` keeps running.
 */
export async function hangUp(leader: number, exited: Promise<void>): Promise<void> {
  const foreground = readProcess(leader)?.foregroundGroup ?? -1;
  const groupsToKill = new Set(foreground > 0 ? [leader, foreground] : [leader]);
  const members = listProcesses().filter(({ session }) => session === leader);
  for (const group of new Set([...groupsToKill, ...members.map((member) => member.group)])) {
    signalProcess(-group, "SIGHUP");
    signalProcess(-group, "SIGCONT");
  }
  const deadline = performance.now() + GRACE_MS;
  await Promise.race([exited, sleep(GRACE_MS)]);
  const survives = (): boolean => members.some(({ pid, group }) => groupsToKill.has(group) && readProcess(pid));
  while (survives() && performance.now() < deadline) await sleep(POLL_MS);
  for (const group of groupsToKill) signalProcess(-group, "SIGKILL");
  // Limit the wait, because a process of another user, or one stuck in the kernel, may never exit.
  await Promise.race([exited, sleep(GRACE_MS)]);
}
