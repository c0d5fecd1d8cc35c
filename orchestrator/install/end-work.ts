import { hasCode } from "#protocol/errors.ts";
import type { StartReport } from "#protocol/installation/reports.ts";
import type { HostShell } from "./host-shell.ts";
import type { HostFacts } from "./probe.ts";
import { runServerCommand } from "./server-command.ts";

/**
 * Stops the server and the keeper, which ends all their work. Returns false if neither was running.
 * `ask` is called first, with lines that tell the user what will end (empty if nothing will). It rejects to cancel.
 */
export async function endWork(
  shell: HostShell,
  { current, busy }: HostFacts,
  ask: (consequences: string[]) => Promise<void>,
  signal?: AbortSignal,
): Promise<boolean> {
  if (!current || !busy) {
    await ask([]);
    return false;
  }
  const command = (...args: string[]) => runServerCommand<StartReport>(shell, current.launcher, args, { signal });
  // Start the server first. If it has crashed, only a new one can list what the keeper holds.
  const work = await command("start").then(
    ({ status }) => status.work,
    (error: unknown) => {
      if (!shell.usable || hasCode(error, "server_stalled", "lock_held")) throw error;
      // Stop the keeper even if the server cannot start, for example because its data is damaged.
      return ["any terminals and agents that still run"];
    },
  );
  await ask(work.length > 0 ? ["This ends:", ...work.map((line) => `  ${line}`)] : []);
  await command("stop", "--end-work");
  return true;
}
