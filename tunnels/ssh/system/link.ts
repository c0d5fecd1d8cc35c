import type { Socket } from "node:net";
import { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions } from "../../link.ts";
import type { SshTarget } from "../../target.ts";
import type { Settings } from "../settings.ts";
import { sshArguments } from "./arguments.ts";
import { type ControlSocket, makeControlSocket } from "./control-socket.ts";
import { logIn } from "./login.ts";
import { MuxChannel } from "./mux-channel.ts";
import type { SshProcess } from "./ssh-process.ts";

/**
 * The link through the system's ssh. The login is an `ssh … sh`, whose shell waits to be asked for. Where it can, that
 * ssh also carries sockets and further shells as a ControlMaster. Elsewhere each shell is a login.
 */
export async function openSystemLink(target: SshTarget, settings: Settings, options: LinkOptions): Promise<Link> {
  const closed = Promise.withResolvers<VibexError>();
  const over = new AbortController();
  const running = new Set<SshProcess>();
  const secrets = options.secrets ?? new Map<string, string>();
  const control = makeControlSocket(settings);
  let master: SshProcess | undefined;
  /** An idle control connection keeps the master up past its shell, and ends with this process however that goes. */
  let anchor: Promise<Socket> | undefined;
  let unused: SshProcess | undefined;
  let unusedGone: Promise<unknown> | undefined;

  function end(reason: VibexError): void {
    over.abort(reason);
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
        ssh === master && anchor
          ? new VibexError("link_lost", `The connection to ${settings.alias} ended.`)
          : undefined;
      if (ssh === master) master = undefined;
      const reason = failure ?? lost;
      if (reason) end(reason);
    });
    return ssh;
  }

  async function openSocket(through: ControlSocket, path: string) {
    over.signal.throwIfAborted();
    if (!master) unused = await start(over.signal);
    anchor ??= through.connect().then((idle) => idle.resume());
    master?.outliveShell();
    await anchor;
    const channel = await MuxChannel.open(await through.connect(), path);
    // A host may allow one session at a time.
    unused?.[Symbol.dispose]();
    unusedGone ??= unused?.ended;
    unused = undefined;
    return channel;
  }

  try {
    unused = await start(options.signal);
  } catch (error) {
    control?.[Symbol.dispose]();
    throw error;
  }
  return {
    kind: "ssh",
    closed: closed.promise,
    openSocket: control && ((path) => openSocket(control, path)),
    async shell() {
      const waiting = unused;
      unused = undefined;
      await unusedGone;
      over.signal.throwIfAborted();
      return waiting ?? (await start(over.signal));
    },
    async [Symbol.asyncDispose]() {
      end(new VibexError("link_lost", `The connection to ${settings.alias} ended.`));
      await Promise.all([...running].map((ssh) => ssh.exited));
      control?.[Symbol.dispose]();
    },
  };
}
