import { hasCode } from "#protocol/errors.ts";
import type { StartReport } from "#protocol/installation/reports.ts";
import type { HostShell } from "./host-shell.ts";
import type { HostFacts } from "./probe.ts";
import { runServerCommand } from "./server-command.ts";

/**
 * Stops the server and the keeper, with all that they hold. False if neither was running.
 * `ask` comes first, with the lines that tell the user what will end: none if nothing will. It rejects to call this off.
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
  // If the server has crashed, only a new one can tell what the keeper holds.
  const work = await command("start").then(
    ({ status }) => status.work,
    (error: unknown) => {
      if (!shell.usable || hasCode(error, "server_stalled", "lock_held")) throw error;
      // A server that cannot start, on damaged data for one, is no reason to leave its keeper running.
      return ["any terminals and agents that still run"];
    },
  );
  await ask(work.length > 0 ? ["This ends:", ...work.map((line) => `  ${line}`)] : []);
  await command("stop", "--end-work");
  return true;
}
