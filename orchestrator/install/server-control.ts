import type { ServerStatus } from "#protocol/contract/runtime.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Route } from "../connection/route.ts";
import { endWork } from "./end-work.ts";
import { probe } from "./probe.ts";
import { inspect } from "./provision.ts";
import { runServerCommand } from "./server-command.ts";
import type { Confirm } from "./upkeep.ts";

/** What `status` reports. A running server adds all of its own status. */
export type StatusReport = { readonly target: string; readonly pinned?: boolean } & (
  | ({ readonly state: "running" } & ServerStatus)
  | {
      readonly state: "stopped" | "not-installed";
      readonly version: string | null;
      readonly serverId: null;
      readonly generation: null;
      readonly pids: { readonly server: null; readonly keeper: null };
    }
);

/** Installs and starts nothing. */
export async function readStatus(route: Route): Promise<StatusReport> {
  const { installDir, key } = route.profile;
  const { status, current, pinned } = await route.withShell((shell) => inspect(shell, { installDir }));
  if (status) return { target: key.target, state: "running", ...status, pinned };
  return {
    ...stoppedStatus(key.target),
    state: current ? "stopped" : "not-installed",
    version: current?.version ?? null,
    pinned,
  };
}

export function stoppedStatus(target: string): Exclude<StatusReport, { state: "running" }> {
  return {
    target,
    state: "stopped",
    version: null,
    serverId: null,
    generation: null,
    pids: { server: null, keeper: null },
  };
}

/** The end of the server's log, whether or not it runs. */
export function readLog(route: Route, lines: number): Promise<string> {
  return route.withShell(async (shell) => {
    const { current } = await probe(shell, { installDir: route.profile.installDir });
    if (!current) throw new VibexError("not_installed");
    return runServerCommand<string>(shell, current.launcher, ["logs", "--lines", String(lines)]);
  });
}

/** Stops the server and all its work, after asking if there is any. False if nothing was running. */
export function stopServer(route: Route, confirm: Confirm): Promise<boolean> {
  return route.withShell(async (shell) =>
    endWork(shell, await probe(shell, { installDir: route.profile.installDir }), async (lines) => {
      if (lines.length > 0) await confirm(`Stop the server? ${lines.join("\n")}`);
    }),
  );
}
