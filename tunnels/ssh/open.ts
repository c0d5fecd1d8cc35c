import { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions } from "../link.ts";
import { agentToForward } from "./agent.ts";
import { dial } from "./builtin/dial.ts";
import { NeedsSystemSsh } from "./builtin/needs-system-ssh.ts";
import { planLogin } from "./builtin/plan.ts";
import { resolveSettings, type Settings } from "./settings.ts";
import type { SshTarget } from "./target.ts";

/** Logs in with the built-in client if it would behave exactly like ssh for this host, and otherwise with ssh. */
export async function openSshLink(target: SshTarget, options: LinkOptions): Promise<Link> {
  const settings = await resolveSettings(target, options);
  const ignoredOptions = ["RemoteCommand", "ForwardX11"].filter((name) => settings.isOn(name.toLowerCase()));
  if (ignoredOptions.length > 0 && !options.reconnecting && !settings.isQuiet)
    options.prompter.notice(
      `Vibex does not use ${ignoredOptions.join(" or ")}, which your ssh config sets for ${target.host}.`,
    );
  return { ...(await logIn(target, settings, options)), forwardedAgent: agentToForward(settings) };
}

async function logIn(target: SshTarget, settings: Settings, options: LinkOptions): Promise<Link> {
  let reason = "it was asked for";
  if (options.transport !== "ssh") {
    try {
      const plan = await planLogin(settings, options.signal);
      // Dial first, so that loading ssh2 overlaps with the TCP handshake.
      const socket = dial(plan);
      return await (await import("./builtin/link.ts")).openBuiltinLink(socket, plan, options);
    } catch (error) {
      if (!(error instanceof NeedsSystemSsh)) throw error;
      reason = error.message;
    }
  }
  const message = `${target.host} needs the system's ssh: ${reason}.`;
  if (!settings.hasSsh) throw new VibexError("ssh_missing", `${message} There is no ssh on PATH.`);
  if (options.transport === "ssh2") throw new VibexError("transport_unfit", message);
  return await (await import("./system/link.ts")).openSystemLink(target, settings, options);
}
