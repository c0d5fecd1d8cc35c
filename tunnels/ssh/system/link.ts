import { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions, ShellProcess } from "../../link.ts";
import type { SshTarget } from "../../target.ts";
import type { Settings } from "../settings.ts";
import { logIn } from "./login.ts";

/** The link through the system's ssh. Each shell is a login; the first is made at once, and waits to be asked for. */
export async function openSystemLink(target: SshTarget, settings: Settings, options: LinkOptions): Promise<Link> {
  const closed = Promise.withResolvers<VibexError>();
  const over = new AbortController();
  const shells = new Set<ShellProcess>();
  const secrets = options.secrets ?? new Map<string, string>();
  const end = (reason: VibexError) => {
    over.abort(reason);
    closed.resolve(reason);
    for (const shell of shells) shell[Symbol.dispose]();
  };
  const start = async (signal: AbortSignal | undefined) => {
    const shell = await logIn(target, settings, { ...options, secrets, signal });
    shells.add(shell);
    void shell.ended.then(({ failure }) => {
      shells.delete(shell);
      if (failure) end(failure);
    });
    return shell;
  };

  const unused = [await start(options.signal)];
  return {
    kind: "ssh",
    closed: closed.promise,
    async shell() {
      over.signal.throwIfAborted();
      return unused.pop() ?? (await start(over.signal));
    },
    async [Symbol.asyncDispose]() {
      end(new VibexError("link_lost", `The connection to ${settings.alias} ended.`));
      await Promise.all([...shells].map((shell) => shell.ended));
    },
  };
}
