import { execa } from "execa";
import type { LinkOptions } from "../../link.ts";
import type { SshTarget } from "../../target.ts";
import { destination, type Settings } from "../settings.ts";

/** A connection that is shared and alive runs a command well within this. */
const SHARED_CHECK_MS = 10_000;

/** Each is passed only if the config changes it, which shows that this ssh knows the option. */
const OVERRIDES = { remotecommand: "none", sessiontype: "default", stdinnull: "no", forkafterauthentication: "no" };

/** The quietest levels at which ssh says that its login is through, and that a master has taken its session. */
const LOGIN_LEVEL = ["-o", "loglevel=verbose"];
const SHARED_LEVEL = ["-o", "loglevel=debug1"];

/** How to make ssh run one command with clean stdio, whatever the config says, and leave the rest to the config. */
export async function sshArguments(
  target: SshTarget,
  settings: Settings,
  options: LinkOptions,
  ownMaster?: { readonly path: string; readonly isUp: boolean },
): Promise<string[]> {
  const overrides = Object.entries(OVERRIDES).filter(([name]) => settings.changed.includes(name));
  if (ownMaster) overrides.push(["controlmaster", ownMaster.isUp ? "no" : "yes"], ["controlpersist", "no"]);
  // Without ControlPersist, the user's other sessions would end with ours.
  else if (!settings.isOn("controlpersist")) overrides.push(["controlmaster", "no"]);
  // The agent is forwarded by the server, which outlives a login.
  const args = [
    "-Tax",
    ...overrides.flatMap(([name, value]) => ["-o", `${name}=${value}`]),
    ...destination(target, options.configFile),
  ];
  if (ownMaster) return ["-S", ownMaster.path, ...(ownMaster.isUp ? SHARED_LEVEL : LOGIN_LEVEL), ...args];
  if (!settings.isOn("controlpath")) return [...LOGIN_LEVEL, ...args];

  const quietly = { reject: false, stdio: "ignore", timeout: SHARED_CHECK_MS, cancelSignal: options.signal } as const;
  if ((await execa("ssh", ["-O", "check", ...args], quietly)).failed) return [...LOGIN_LEVEL, ...args];
  // A master does not notice that its link has stalled, and that may be why we are reconnecting.
  if (options.reconnecting && (await execa("ssh", ["-o", "batchmode=yes", ...args, "true"], quietly)).timedOut)
    return ["-S", "none", ...LOGIN_LEVEL, ...args];
  // If the master has no session left, ssh logs in after all.
  return [...SHARED_LEVEL, ...args];
}
