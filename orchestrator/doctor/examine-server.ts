import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Route } from "../connection/route.ts";
import { openSession } from "../connection/web-socket.ts";
import type { RunningServer } from "./examine-host.ts";
import type { Findings } from "./findings.ts";

const ANSWER_MS = 20_000;

/** The checks that speak to the running server. */
export async function examineServer(findings: Findings, route: Route, server: RunningServer): Promise<void> {
  const { facts } = findings;
  const { launcher, status } = server;
  const socket = await findings.check("tunnel", async () => {
    const value = await inTime(route.dial({ socket: status.socket, launcher }));
    facts.bridged = route.isBridged;
    const how = route.isBridged ? "through the bridge, as this link forwards no sockets" : "directly";
    return { value, text: `The server's socket is reached ${how}.` };
  });
  if (!socket) return;
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => socket.destroy());

  const caller = await findings.check("pairing", async () => {
    try {
      // The key has just come over the link, which is how a connect would learn it too.
      const credentials = { identity: route.profile.store.identity(), serverKey: status.publicKey };
      const session = await inTime(openSession(socket, credentials));
      const { deviceId, permission } = await inTime(session.welcome);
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
    // This one goes all the way to the keeper.
    const terminals = await inTime(caller.call("terminal.list", {}));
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

async function inTime<Value>(step: Promise<Value>): Promise<Value> {
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  const remedy = { id: "check_host_load" } as const;
  using _timer = setTimeout(() => reject(new VibexError("server_unresponsive", undefined, { remedy })), ANSWER_MS);
  return await Promise.race([step, overdue]);
}
