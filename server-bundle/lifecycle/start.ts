import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { ServerStatus } from "#protocol/contract/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { StartReport } from "#protocol/installation/reports.ts";
import type { Permission } from "#protocol/session/permission.ts";
import { spawnDaemon } from "../host/daemon.ts";
import type { Layout } from "../host/layout.ts";
import { logoutPolicy } from "../host/logout-policy.ts";
import { layoutOf, linkedVersion, linkVersion, ownVersion } from "../host/versions.ts";
import { findServerAfterPendingStart, pairingCode } from "./admin.ts";
import { groupsWarning } from "./groups.ts";
import { takeActivationLock } from "./lifecycle-lock.ts";
import type { Takeover } from "./serve.ts";

/** A retry is needed only if another client changed the version or stopped the server at the same moment. */
const MAX_ATTEMPTS = 4;

/** Makes sure that the current version's server is running, whichever version this process is. */
export async function start(layout: Layout, pairing?: Permission): Promise<StartReport> {
  const [status, { warning }] = await Promise.all([ensureServer(layout), logoutPolicy()]);
  const [offer, groups] = await Promise.all([
    pairing && pairingCode(layout, pairing),
    groupsWarning(status.pids.keeper),
  ]);
  return { status, offer, warnings: [warning, groups].filter((text) => text !== undefined) };
}

export async function restart(layout: Layout): Promise<StartReport> {
  await spawnServer(currentLayout(layout), "restart");
  return start(layout);
}

/** Tests this version and has it take over. If it cannot, the version that was current runs again. */
export async function activate(layout: Layout, takeover: Takeover, pairing?: Permission): Promise<StartReport> {
  await (await import("./self-test.ts")).selfTest(layout);
  const failure = await takeOver(layout, takeover);
  if (failure) {
    await ensureServer(layout);
    if (!hasCode(failure, "internal", "server_start_failed", "runtime_unusable", "keeper_unavailable")) throw failure;
    const detail = [failure.message, failure.detail].filter(Boolean).join("\n");
    throw new VibexError("upgrade_failed", undefined, { detail });
  }
  rmSync(join(layout.versionDir, "pending"), { force: true });
  return start(layout, pairing);
}

/**
 * If the takeover fails, makes the earlier version current again and returns the error. If there is no earlier version,
 * throws it.
 */
async function takeOver(layout: Layout, takeover: Takeover): Promise<VibexError | undefined> {
  using _lock = await takeActivationLock(layout);
  const before = linkedVersion(layout, "current");
  const previous = linkedVersion(layout, "previous");
  try {
    await spawnServer(layout, takeover);
    return undefined;
  } catch (thrown) {
    if (!before || before === ownVersion(layout)) throw thrown;
    if (linkedVersion(layout, "current") === ownVersion(layout)) await revert(layout, before, previous);
    return VibexError.from(thrown);
  }
}

/** The failed server never served a client, so going back loses nothing, even after its trial was committed. */
async function revert(layout: Layout, current: string, previous: string | undefined): Promise<void> {
  await spawnServer(layoutOf(layout, current), "revert");
  // A rollback must not lead to the version that has just failed.
  if (previous) linkVersion(layout, "previous", previous);
  else rmSync(join(layout.stateDir, "previous"));
}

async function ensureServer(layout: Layout): Promise<ServerStatus> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const status = await findServerAfterPendingStart(layout);
    if (status && basename(status.versionDir) === linkedVersion(layout, "current")) return status;
    const current = currentLayout(layout);
    await spawnServer(current).catch(async (error: unknown) => {
      // The server that failed may be a new version that is about to be reverted. Wait for that, and retry if the
      // version changed.
      using _lock = await takeActivationLock(layout);
      if (linkedVersion(layout, "current") === ownVersion(current)) throw error;
    });
  }
  throw new VibexError("server_start_failed", "The server stops again as soon as it has started.");
}

function currentLayout(layout: Layout): Layout {
  const current = linkedVersion(layout, "current");
  if (!current) throw new VibexError("not_installed");
  return layoutOf(layout, current);
}

function spawnServer(layout: Layout, takeover?: Takeover): Promise<void> {
  return spawnDaemon(layout, "serve", takeover ? ["--takeover", takeover] : []);
}
