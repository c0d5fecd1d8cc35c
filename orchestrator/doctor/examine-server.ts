import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Route } from "../connection/route.ts";
import { openSession } from "../connection/web-socket.ts";
import type { RunningServer } from "./examine-host.ts";
import type { Findings } from "./findings.ts";

const ANSWER_TIMEOUT_MS = 20_000;

/** Runs the checks that need a connection to the running server. */
export async function examineServer(findings: Findings, route: Route, server: RunningServer): Promise<void> {
  const { facts } = findings;
  const { launcher, status } = server;
  const socket = await findings.check("tunnel", async () => {
    const value = await withTimeout(route.dial({ socket: status.socket, launcher }));
    facts.bridged = route.isBridged;
    const how = route.isBridged ? "through the bridge, as this link forwards no sockets" : "directly";
    return { value, text: `The server's socket is reached ${how}.` };
  });
  if (!socket) return;
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => socket.destroy());

  const caller = await findings.check("pairing", async () => {
    try {
      // The server's key can be trusted: it has just been read over the link, as it is when connecting.
      const credentials = { identity: route.profile.store.identity(), serverKey: status.publicKey };
      const session = await withTimeout(openSession(socket, credentials));
      const { deviceId, permission } = await withTimeout(session.welcome);
      facts.permission = permission;
      return { value: cleanUp.use(session.caller), text: `This device is paired as ${deviceId}, with ${permission}.` };
    } catch (error) {
      if (!hasCode(error, "not_paired")) throw error;
      return { text: "This device is not paired.", next: "`vibex connect` pairs it." };
    }
  });
  if (!caller) return;

  await findings.check("attach", async () => {
    const askedAt = performance.now();
    // `terminal.list` also queries the keeper, so it tests the whole path.
    const terminals = await withTimeout(caller.call("terminal.list", {}));
    const milliseconds = Math.round(performance.now() - askedAt);
    const stale = terminals.filter(({ state }) => state === "stale").length;
    Object.assign(facts, { "round trip ms": milliseconds, terminals: terminals.length, "stale terminals": stale });
    const isKeeperSilent = status.keepers?.some(({ isAnswering }) => !isAnswering);
    const text = `The server ${isKeeperSilent ? "answers" : "and the keeper answer"} in ${milliseconds} ms.`;
    return stale > 0
      ? { text: `${text} Stale terminals: ${stale}.`, next: "`vibex term restart` opens each in its last folder." }
      : { text };
  });
}

async function withTimeout<Value>(step: Promise<Value>): Promise<Value> {
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  const remedy = { id: "check_host_load" } as const;
  using _timer = setTimeout(
    () => reject(new VibexError("server_unresponsive", undefined, { remedy })),
    ANSWER_TIMEOUT_MS,
  );
  return await Promise.race([step, overdue]);
}
