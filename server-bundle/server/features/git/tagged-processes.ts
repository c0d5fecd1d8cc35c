import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { listProcesses, type ProcessEntry, signalProcess } from "#node-common/processes/process-table.ts";

/**
 * Set to `KEY/RUN/` for a Git process, and inherited by all that it starts. `KEY` is the call's idempotency key, so
 * even a later server can find the call's processes.
 */
export const TAG_VARIABLE = "VIBEX_GIT_CALL";

const POLL_MS = 200;

/** Sends SIGTERM, on which Git removes its locks and half-made folders. */
export function endTagged(tag: string): void {
  for (const { pid } of listProcesses().filter((entry) => isTagged(entry, tag))) signalProcess(pid, "SIGTERM");
}

/** Waits for Git processes that a crashed server left running. */
export async function waitForTagged(tag: string, signal: AbortSignal): Promise<void> {
  while (listProcesses().some((entry) => entry.name === "git" && isTagged(entry, tag))) {
    await setTimeout(POLL_MS, undefined, { signal });
  }
}

function isTagged({ pid }: ProcessEntry, tag: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(`${TAG_VARIABLE}=${tag}/`);
  } catch {
    return false;
  }
}
