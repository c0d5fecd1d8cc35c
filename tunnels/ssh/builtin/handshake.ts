import type { Socket } from "node:net";
import type { Client, ParsedKey } from "ssh2";
import { printable } from "#node-common/printable.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { LinkOptions } from "../../link.ts";
import { Answers, hungUpDuringQuestion } from "../answers.ts";
import { LoginClock } from "../login-clock.ts";
import { AuthExchange } from "./auth-exchange.ts";
import { checkHostKey, keysToLearn, rememberHostKeys } from "./host-check.ts";
import { Login } from "./login.ts";
import { NeedsSystemSsh } from "./needs-system-ssh.ts";
import type { LoginPlan } from "./plan.ts";
import { filterAnnouncedHostKeys, resetKeepalive } from "./ssh2-private-api.ts";

/** Takes a connection through the key exchange, the host key check and the login. */
export async function handshake(client: Client, socket: Socket, plan: LoginPlan, options: LinkOptions): Promise<void> {
  const { settings } = plan;
  const { prompter } = options;
  if (options.signal?.aborted) throw new VibexError("cancelled");
  if (socket.destroyed) throw networkFailure(socket.errored ?? new Error("Connection closed"), plan, options);

  const failed = Promise.withResolvers<never>();
  const finished = new AbortController();
  options.signal?.addEventListener("abort", () => failed.reject(new VibexError("cancelled")), {
    signal: finished.signal,
  });
  using clock = new LoginClock(settings, (seconds) =>
    failed.reject(networkFailure(new Error(`No answer for ${seconds} s`), plan, options)),
  );
  let asking = false;
  const askUser = async <T>(question: () => Promise<T>) => {
    asking = true;
    return await clock.pauseDuring(question).finally(() => (asking = false));
  };

  let hostKey: Buffer | undefined;
  client.connect({
    sock: socket,
    username: plan.user,
    algorithms: plan.algorithms,
    readyTimeout: 0,
    keepaliveInterval: Number(settings.get("serveraliveinterval") ?? 0) * 1000,
    keepaliveCountMax: Number(settings.get("serveralivecountmax") ?? 3),
    hostVerifier(blob: Buffer, verify: (trusted: boolean) => void) {
      // A later key exchange must show the same key. ssh2 treats any return value but undefined as the verdict.
      if (hostKey) return hostKey.equals(blob);
      checkHostKey(blob, plan, (question) => askUser(() => prompter.trustHostKey(question, finished.signal)))
        .then((verdict) => {
          hostKey = blob;
          // ssh2 checks the host's signature only after this callback, so save the key once the handshake is complete.
          if (verdict === "new") client.once("handshake", () => rememberHostKeys([blob], plan, prompter));
          learnHostKeys(client, blob, plan, options);
          if (!socket.destroyed) verify(true);
        })
        .catch(failed.reject);
      return undefined;
    },
  });

  const answers = new Answers(options);
  const login = new Login(
    new AuthExchange(client),
    plan,
    {
      ask: (prompt, secret, keepAs) =>
        askUser(() => answers.ask({ host: settings.alias, prompt, secret }, finished.signal, keepAs)),
      notice: (text) => prompter.notice(text),
    },
    clock,
  );
  client.on("banner", (banner) => {
    clock.awaitApproval();
    const text = printable(banner).trimEnd();
    if (text && !settings.isQuiet) prompter.notice(text);
  });
  const onBroken = (error = new Error("The host closed the connection")) => {
    if (asking) failed.reject(hungUpDuringQuestion(settings.alias));
    else if (/too many authentication failures|no more auth/i.test(error.message))
      failed.reject(login.refusal(printable(error.message)));
    else failed.reject(networkFailure(error, plan, options));
  };
  // Deferred, so that the login first handles any replies that arrived in the same packet.
  const onEnd = (error?: Error) => void setImmediate(() => onBroken(error));
  client.on("error", onEnd).on("close", onEnd).on("end", onEnd);
  client.once("handshake", () => clock.progressed());

  try {
    await Promise.race([login.run(), failed.promise]);
    answers.settle();
    // Listen only after the login, because a reset also starts the keepalives, which a host does not answer during a
    // login.
    socket.on("data", () => resetKeepalive(client));
  } catch (error) {
    answers.settle(error);
    throw error;
  } finally {
    finished.abort();
  }
}

function networkFailure(error: Error, { settings, hostname, port }: LoginPlan, options: LinkOptions): Error {
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const detail = printable(VibexError.from(cause).message);
  if (hasCode(cause, "ENOTFOUND", "EAI_AGAIN", "EAI_FAIL"))
    return new VibexError("host_unknown", `There is no host named ${hostname}.`, {
      retryable: options.reconnecting,
      cause,
    });
  if (detail.includes("no matching")) return new NeedsSystemSsh("it shares no algorithm with the built-in client");
  if (/^(Handshake failed|Invalid identification)/.test(detail))
    return new VibexError("ssh_failed", `The key exchange with ${settings.alias} failed.`, { detail, cause });
  return new VibexError("host_unreachable", `Cannot reach sshd on ${hostname}, port ${port}.`, { detail, cause });
}

/** UpdateHostKeys: saves the host's other keys once it has proved that it holds them. */
function learnHostKeys(client: Client, used: Buffer, plan: LoginPlan, { prompter }: LinkOptions): void {
  filterAnnouncedHostKeys(client, (announced) => keysToLearn(announced, used, plan));
  client.once("hostkeys", (proved: ParsedKey[]) =>
    rememberHostKeys(
      proved.map((key) => key.getPublicSSH()),
      plan,
      prompter,
    ),
  );
}
