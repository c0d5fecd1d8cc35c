import type { Socket } from "node:net";
import { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions } from "../../link.ts";
import type { Settings } from "../settings.ts";
import type { SshTarget } from "../target.ts";
import { sshArguments } from "./arguments.ts";
import { type ControlSocket, makeControlSocket } from "./control-socket.ts";
import { logIn } from "./login.ts";
import { MuxChannel } from "./mux-channel.ts";
import type { SshProcess } from "./ssh-process.ts";

/**
 * Opens a link with the system's ssh. It logs in by running `ssh … sh`, and keeps that shell for the first call of
 * `shell()`. Where possible, that ssh is also a ControlMaster that carries sockets and further shells. Otherwise each
 * shell needs its own login.
 */
export async function openSystemLink(target: SshTarget, settings: Settings, options: LinkOptions): Promise<Link> {
  const closed = Promise.withResolvers<VibexError>();
  const ended = new AbortController();
  const running = new Set<SshProcess>();
  const secrets = options.secrets ?? new Map<string, string>();
  const control = makeControlSocket(settings);
  let master: SshProcess | undefined;
  /**
   * An idle control connection. It keeps the master running after its shell has ended, and closes when this process
   * exits, even by a crash.
   */
  let keepMasterAlive: Promise<Socket> | undefined;
  let unusedShell: SshProcess | undefined;
  let unusedShellEnded: Promise<unknown> | undefined;

  function end(reason: VibexError): void {
    ended.abort(reason);
    closed.resolve(reason);
    for (const ssh of running) ssh.kill();
  }

  async function start(signal: AbortSignal | undefined): Promise<SshProcess> {
    const attempt = { ...options, secrets, signal };
    const isUp = master !== undefined;
    const args = await sshArguments(target, settings, attempt, control && { path: control.path, isUp });
    const ssh = await logIn(args, settings, attempt);
    if (control && !isUp) master ??= ssh;
    running.add(ssh);
    void ssh.exited.then(({ failure }) => {
      running.delete(ssh);
      const lost =
        ssh === master && keepMasterAlive
          ? new VibexError("link_lost", `The connection to ${settings.alias} ended.`)
          : undefined;
      if (ssh === master) master = undefined;
      const reason = failure ?? lost;
      if (reason) end(reason);
    });
    return ssh;
  }

  async function openSocket(controlSocket: ControlSocket, path: string) {
    ended.signal.throwIfAborted();
    if (!master) unusedShell = await start(ended.signal);
    keepMasterAlive ??= controlSocket.connect().then((idle) => idle.resume());
    master?.outliveShell();
    await keepMasterAlive;
    const channel = await MuxChannel.open(await controlSocket.connect(), path);
    // Close the unused shell, because a host may allow only one session at a time.
    unusedShell?.[Symbol.dispose]();
    unusedShellEnded ??= unusedShell?.ended;
    unusedShell = undefined;
    return channel;
  }

  try {
    unusedShell = await start(options.signal);
  } catch (error) {
    control?.[Symbol.dispose]();
    throw error;
  }
  return {
    kind: "ssh",
    closed: closed.promise,
    openSocket: control && ((path) => openSocket(control, path)),
    async shell() {
      const waiting = unusedShell;
      unusedShell = undefined;
      await unusedShellEnded;
      ended.signal.throwIfAborted();
      return waiting ?? (await start(ended.signal));
    },
    async [Symbol.asyncDispose]() {
      end(new VibexError("link_lost", `The connection to ${settings.alias} ended.`));
      await Promise.all([...running].map((ssh) => ssh.exited));
      control?.[Symbol.dispose]();
    },
  };
}
