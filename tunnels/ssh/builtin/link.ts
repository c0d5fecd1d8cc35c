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
import { sendVariablesBeforeExec } from "./ssh2-private-api.ts";

/** How long to wait for the host to confirm that a shell has closed. Only a stalled link takes this long. */
const CLOSE_WAIT_MS = 5000;

/** Opens a link with ssh2, over a socket that may still be connecting. */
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
  // These listeners are never removed: ssh2 may report several errors, some of them after the close.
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

  // sshd turns Nagle's algorithm off only when it starts a session. Until then, output on a forwarded socket stalls for
  // 40 ms or a round trip. So a spare shell is started with the first socket. It is closed if the socket opens, and
  // otherwise serves the next call of `shell()`, which is how the caller starts the server.
  let sessionStarted = false;
  let spare: Promise<ShellProcess> | undefined;
  let spareClosed: Promise<unknown> = Promise.resolve();
  const startSpare = () => {
    if (sessionStarted) return;
    sessionStarted = true;
    // Send this request and the one for the socket in one packet, so that the host answers both at once.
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
    if (spare) spareClosed = spare.then(drop, () => {});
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
      // A host may allow one session at a time. sshd frees a closed session only after it has handled the messages that
      // arrived with the close, so it can refuse the first attempt. The session is free by then, so try once more.
      await spareClosed;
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
      // The disconnect message is written at once. Waiting for the host's reply would hang on a stalled link.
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
