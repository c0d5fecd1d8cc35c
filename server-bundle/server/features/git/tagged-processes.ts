import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { listProcesses, type ProcessEntry, signalProcess } from "#node-common/processes/process-table.ts";

/** As `KEY/RUN/`, marks a Git and all that it starts. By the key alone, even a later server finds a call's processes. */
export const TAG_VARIABLE = "VIBEX_GIT_CALL";

const LOOK_AGAIN_MS = 200;

/** Git removes its locks and half-made folders when it is ended this way. */
export function endTagged(tag: string): void {
  for (const { pid } of listProcesses().filter((entry) => isTagged(entry, tag))) signalProcess(pid, "SIGTERM");
}

/** Waits for the Git that a server which has died left running. */
export async function outlastTagged(tag: string, signal: AbortSignal): Promise<void> {
  while (listProcesses().some((entry) => entry.name === "git" && isTagged(entry, tag))) {
    await setTimeout(LOOK_AGAIN_MS, undefined, { signal });
  }
}

function isTagged({ pid }: ProcessEntry, tag: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(`${TAG_VARIABLE}=${tag}/`);
  } catch {
    return false;
  }
}
