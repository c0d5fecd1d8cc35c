import type { Socket } from "node:net";
import ssh2, { type ClientChannel } from "ssh2";
import { printable } from "#node-common/printable.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions, ShellEnd, ShellProcess } from "../../link.ts";
import { matchesPatterns } from "../patterns.ts";
import type { Settings } from "../settings.ts";
import { channelStream } from "./channel-stream.ts";
import { handshake } from "./handshake.ts";
import type { LoginPlan } from "./plan.ts";
import { sendVariablesBeforeExec } from "./protocol.ts";

/** How long a shell that was told to go may take to confirm it. Only a stalled link takes so long. */
const CLOSE_WAIT_MS = 5000;

/** The link through ssh2, over a connection that is already on its way. */
export async function openBuiltinLink(socket: Socket, plan: LoginPlan, options: LinkOptions): Promise<Link> {
  const { alias } = plan.settings;
  const client = new ssh2.Client();
  const closed = Promise.withResolvers<VibexError>();
  let ended: VibexError | undefined;
  const end = (detail?: string) => {
    ended ??= new VibexError("link_lost", `The connection to ${alias} ended.`, { detail });
    closed.resolve(ended);
    socket.destroy();
  };
  // Listening from the start, and for good: ssh2 may report several errors, some after the close.
  client
    .on("error", (error) => end(printable(error.message)))
    .on("close", end)
    .on("end", end);
  try {
    await handshake(client, socket, plan, options);
  } catch (error) {
    socket.destroy();
    throw error;
  }
  sendVariablesBeforeExec(client, variablesToSend(plan.settings));

  const open = (
    request: (done: (error: Error | undefined, channel: ClientChannel) => void) => void,
    refusal: (error: Error) => VibexError,
  ) =>
    new Promise<ClientChannel>((resolve, reject) => {
      if (ended || !socket.writable) void closed.promise.then(reject);
      else request((error, channel) => (error ? reject(ended ?? refusal(error)) : resolve(channel)));
    });

  const startShell = async (): Promise<ShellProcess> => {
    const channel = await open(
      (done) => client.exec("sh", done),
      (cause) =>
        new VibexError("session_refused", `${alias} would not run a command.`, { detail: printable(cause.message) }),
    );
    const stream = channelStream(channel, socket);
    const gone = Promise.withResolvers<ShellEnd>();
    let exitCode: number | undefined;
    const settle = () => gone.resolve(exitCode === undefined ? { failure: ended } : { exitCode });
    channel.on("exit", (code: number | null) => (exitCode = code ?? undefined)).on("close", settle);
    channel.stderr.on("error", () => {});
    void closed.promise.then(settle);
    return {
      stdin: stream,
      stdout: stream,
      stderr: channel.stderr,
      ended: gone.promise,
      [Symbol.dispose]() {
        stream.destroy();
        setTimeout(settle, CLOSE_WAIT_MS).unref();
      },
    };
  };

  // sshd turns Nagle's algorithm off only when it starts a session. Without one, output on a socket stalls for 40 ms
  // or a round trip. So the first socket brings a shell along, which is the one that a failed socket needs next.
  let sessionStarted = false;
  let spare: Promise<ShellProcess> | undefined;
  let spareGone: Promise<unknown> = Promise.resolve();
  const startSpare = () => {
    if (sessionStarted) return;
    sessionStarted = true;
    // In one packet with the request for the socket, so that both are answered in one.
    socket.cork();
    process.nextTick(() => socket.uncork());
    spare = startShell();
    spare.catch(() => {});
  };
  const dropSpare = () => {
    const drop = (shell: ShellProcess) => {
      shell[Symbol.dispose]();
      return shell.ended;
    };
    if (spare) spareGone = spare.then(drop, () => {});
    spare = undefined;
  };

  return {
    kind: "ssh2",
    closed: closed.promise,

    async shell() {
      const waiting = spare;
      spare = undefined;
      sessionStarted = true;
      if (waiting) return await waiting;
      // A host may allow one session at a time, and sshd frees the last one only after it has read all that came with
      // its close. By the time of its refusal it has.
      await spareGone;
      return await startShell().catch(startShell);
    },

    async openSocket(path) {
      startSpare();
      const channel = await open(
        (done) => client.openssh_forwardOutStreamLocal(path, done),
        (cause) =>
          new VibexError("socket_unavailable", `${alias} did not open ${path}.`, { detail: printable(cause.message) }),
      );
      dropSpare();
      return channelStream(channel, socket);
    },

    async [Symbol.asyncDispose]() {
      // The goodbye goes to the system at once; waiting for the host's would hang on a stalled link.
      if (!ended) client.end();
      end();
    },
  };
}

/** The variables that SendEnv and SetEnv name. As in ssh, the first SetEnv for a name wins. */
function variablesToSend(settings: Settings): Map<string, string | undefined> {
  const variables = new Map(
    Object.entries(process.env).filter(([name]) => matchesPatterns(name, settings.all("sendenv"))),
  );
  for (const pair of settings.all("setenv").toReversed()) {
    const equals = pair.indexOf("=");
    variables.set(pair.slice(0, equals), pair.slice(equals + 1));
  }
  return variables;
}
