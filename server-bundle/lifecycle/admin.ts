import type { PairingOffer, ServerStatus } from "#protocol/contract/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Permission } from "#protocol/session/permission.ts";
import { connectAdmin } from "../host/admin-api.ts";
import type { Layout } from "../host/layout.ts";
import { takeLifecycleLock } from "./lifecycle-lock.ts";

const ANSWER_MS = 30_000;

type Admin = NonNullable<Awaited<ReturnType<typeof connectAdmin>>>;

export async function serverStatus(layout: Layout): Promise<ServerStatus> {
  // No answer may only mean that the server is being replaced, so wait for that to finish and ask again.
  const status = (await findServer(layout)) ?? (await findServerAfterPendingStart(layout));
  if (!status) throw new VibexError("server_stopped");
  return status;
}

export async function pairingCode(layout: Layout, permission: Permission = "full-control"): Promise<PairingOffer> {
  using _lock = await takeLifecycleLock(layout);
  const offer = await askServer(layout, (admin) => admin.call("pairingCode", { permission }));
  if (!offer) throw new VibexError("server_stopped");
  return offer;
}

export async function stop(layout: Layout, endWork: boolean): Promise<{ stopped: boolean }> {
  using _lock = await takeLifecycleLock(layout);
  const stopped = await stopServer(layout, endWork);
  // A keeper goes on holding work after its server has died.
  const endedKeepers = endWork && (await (await import("../keeper-api/end-keepers.ts")).endKeepers(layout));
  return { stopped: stopped || endedKeepers };
}

/** The status of the running server, if there is one. */
export function findServer(layout: Layout): Promise<ServerStatus | undefined> {
  return askServer(layout, (admin) => admin.call("status", {}));
}

/** The same, after waiting for any start or upgrade that is under way. */
export async function findServerAfterPendingStart(layout: Layout): Promise<ServerStatus | undefined> {
  using _lock = await takeLifecycleLock(layout);
  return await findServer(layout);
}

/**
 * Asks the server to stop and waits until it has. It sends no signal, so it cannot kill a process that has reused the
 * pid.
 */
export async function stopServer(layout: Layout, endWork: boolean, justBefore?: () => void): Promise<boolean> {
  const stopped = await askServer(layout, async (admin) => {
    justBefore?.();
    await admin.call("stop", { endWork }).catch(unlessGone);
    await admin.closed;
    return true;
  });
  return stopped ?? false;
}

/** Returns undefined when no server listens, or when it goes away before it answers. */
async function askServer<Answer>(layout: Layout, ask: (admin: Admin) => Promise<Answer>): Promise<Answer | undefined> {
  using admin = await connectAdmin(layout);
  if (!admin) return undefined;
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  using _timer = setTimeout(() => reject(new VibexError("server_stalled")), ANSWER_MS);
  return await Promise.race([ask(admin).catch(unlessGone), overdue]);
}

function unlessGone(error: unknown): undefined {
  if (!hasCode(error, "connection_lost", "ECONNRESET", "EPIPE")) throw error;
}
