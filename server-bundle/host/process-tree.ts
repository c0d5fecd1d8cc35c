import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses, readProcess, signalProcess } from "#node-common/processes/process-table.ts";

/**
 * Set to the agent session's id. It identifies descendants that have been reparented and have also left the process
 * session.
 */
export const AGENT_VARIABLE = "VIBEX_AGENT";
/** How long programs get to save their work and exit. */
const GRACE_MS = 2_000;
const POLL_MS = 20;
/** Killing is repeated, because a process may fork between being found and being killed. */
const KILL_ROUNDS = 5;

/**
 * Ends everything that an agent started. Leave out `leader` if its pid may have been reused: processes are then found
 * by `AGENT_VARIABLE` alone.
 */
export async function endProcessTree(id: string, leader?: number): Promise<void> {
  let members = await findTree(id, leader);
  for (const pid of members) signalProcess(pid, "SIGTERM");
  // Where there is no /proc, the process group is all that can be reached.
  if (leader && members.length === 0) signalProcess(-leader, "SIGKILL");
  for (let round = 0; members.length > 0 && round < KILL_ROUNDS; round++) {
    const deadline = performance.now() + (round === 0 ? GRACE_MS : GRACE_MS / KILL_ROUNDS);
    while (members.some(readProcess) && performance.now() < deadline) await sleep(POLL_MS);
    members = await findTree(id, leader, members);
    for (const pid of members) signalProcess(pid, "SIGKILL");
  }
}

async function findTree(id: string, leader?: number, known: readonly number[] = []): Promise<number[]> {
  const processes = listProcesses();
  const tree = new Set<number>();
  for (const { pid, session } of processes) {
    if (session === leader || known.includes(pid) || (await isMarked(pid, id))) tree.add(pid);
  }
  const children = Map.groupBy(processes, ({ parent }) => parent);
  // A Set's iterator also visits the entries that are added during the loop, so this finds all descendants.
  for (const pid of tree) for (const child of children.get(pid) ?? []) tree.add(child.pid);
  tree.delete(process.pid);
  return [...tree];
}

async function isMarked(pid: number, id: string): Promise<boolean> {
  const variables = await readFile(`/proc/${pid}/environ`, "latin1").catch(() => "");
  return `\0${variables}`.includes(`\0${AGENT_VARIABLE}=${id}\0`);
}
