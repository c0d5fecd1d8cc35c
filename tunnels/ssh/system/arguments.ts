import { execa } from "execa";
import type { LinkOptions } from "../../link.ts";
import { destination, type Settings } from "../settings.ts";
import type { SshTarget } from "../target.ts";

/** A ControlMaster whose connection is alive runs a command well within this time. */
const MASTER_CHECK_TIMEOUT_MS = 10_000;

/**
 * Each override is passed only if the config sets that option, because an older ssh rejects options that are new to it.
 */
const OVERRIDES = { remotecommand: "none", sessiontype: "default", stdinnull: "no", forkafterauthentication: "no" };

/** The lowest log levels at which ssh reports a completed login, and a session opened through a ControlMaster. */
const LOGIN_LEVEL = ["-o", "loglevel=verbose"];
const MASTER_SESSION_LEVEL = ["-o", "loglevel=debug1"];

/** Arguments that make ssh run one command with clean stdio. They override the config only as far as that needs. */
export async function sshArguments(
  target: SshTarget,
  settings: Settings,
  options: LinkOptions,
  ownMaster?: { readonly path: string; readonly isUp: boolean },
): Promise<string[]> {
  const overrides = Object.entries(OVERRIDES).filter(([name]) => settings.changed.includes(name));
  if (ownMaster) overrides.push(["controlmaster", ownMaster.isUp ? "no" : "yes"], ["controlpersist", "no"]);
  // Never become the user's ControlMaster without ControlPersist: their other sessions would end with ours.
  else if (!settings.isOn("controlpersist")) overrides.push(["controlmaster", "no"]);
  // -a turns ssh's agent forwarding off. Our server forwards the agent instead, because it outlives a login.
  const args = [
    "-Tax",
    ...overrides.flatMap(([name, value]) => ["-o", `${name}=${value}`]),
    ...destination(target, options.configFile),
  ];
  if (ownMaster) return ["-S", ownMaster.path, ...(ownMaster.isUp ? MASTER_SESSION_LEVEL : LOGIN_LEVEL), ...args];
  if (!settings.isOn("controlpath")) return [...LOGIN_LEVEL, ...args];

  const quietly = {
    reject: false,
    stdio: "ignore",
    timeout: MASTER_CHECK_TIMEOUT_MS,
    cancelSignal: options.signal,
  } as const;
  if ((await execa("ssh", ["-O", "check", ...args], quietly)).failed) return [...LOGIN_LEVEL, ...args];
  // When reconnecting, test the master with a command. It does not notice that its link has stalled, and that may be
  // why we are reconnecting.
  if (options.reconnecting && (await execa("ssh", ["-o", "batchmode=yes", ...args, "true"], quietly)).timedOut)
    return ["-S", "none", ...LOGIN_LEVEL, ...args];
  // If the master cannot open another session, ssh falls back to a login of its own.
  return [...MASTER_SESSION_LEVEL, ...args];
}
