import { existsSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import Database from "better-sqlite3";
import greaterThan from "semver/functions/gt.js";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { releaseOf } from "#protocol/installation/reports.ts";
import { spawnDaemon } from "../host/daemon.ts";
import type { Layout } from "../host/layout.ts";
import { holdOwnVersion, linkedVersion, linkVersion, ownVersion } from "../host/versions.ts";
import { runServer } from "../server/run.ts";
import { explainCorruption } from "../server/storage/database.ts";
import { SCHEMA_VERSION } from "../server/storage/migrations.ts";
import { findServer, stopServer } from "./admin.ts";
import { safetyCopyPath } from "./database-files.ts";
import { takeLifecycleLock } from "./lifecycle-lock.ts";
import { beginTrial, commitTrial, finishOrUndoTrial, trialFiles } from "./trial.ts";
import { prepareWaitingRoom } from "./waiting-room.ts";

const TAKEOVERS = ["restart", "newer", "force", "rollback", "rollback-data", "revert"] as const;

/**
 * When a starting server replaces the one that runs:
 * - `restart`: if its own version is current
 * - `newer`: if it is a later release and the host is not pinned
 * - `force`: whatever is current
 * - `rollback`: likewise, and it pins itself
 * - `rollback-data`: likewise, on the data as this version left it if it cannot read today's
 * - `revert`: as `rollback-data` without the pin, after a version that committed and then could not serve
 */
export type Takeover = (typeof TAKEOVERS)[number];

/**
 * Runs the server in this process, or returns at once if another version or process should be the server.
 *
 * The new server performs the upgrade itself, for three reasons: its code is loaded before the old server stops, it
 * outlives the link, and its lock is freed if it dies. After a failure the lock is kept until the process exits, since
 * the database may still be open.
 */
export async function serve(layout: Layout, takeoverName?: string): Promise<void> {
  const takeover = TAKEOVERS.find((known) => known === takeoverName);
  const lock = await takeLifecycleLock(layout);
  finishOrUndoTrial(layout);
  const own = ownVersion(layout);
  const current = linkedVersion(layout, "current");
  const running = await findServer(layout);

  const wanted =
    current === own
      ? takeover === "restart" || !running || basename(running.versionDir) !== own
      : mayReplace(layout, current, takeover);
  if (!wanted) return lock[Symbol.dispose]();

  const trial = current !== undefined && current !== own ? planTrial(layout, current, takeover) : undefined;
  // Start the new keeper before the old server stops, so that its start-up does not lengthen the pause in terminals.
  if (trial && running) await spawnDaemon(layout, "keeper");
  const waitingRoom = running && (await prepareWaitingRoom(layout));
  if (waitingRoom) await stopServer(layout, false, () => waitingRoom.open());
  if (trial) await beginTrial(layout, trial);
  const listener = await runServer(layout, {
    beforeServing: () => {
      if (trial) commitTrial(layout);
      else if (!current) linkVersion(layout, "current", own);
      holdOwnVersion(layout);
      writePidFile(layout);
    },
  }).catch((error: unknown) => {
    // Mark this version as installed anyway: the data is at fault, and `restore` and `doctor` need an installed
    // version.
    if (!current && hasCode(error, "data_damaged")) linkVersion(layout, "current", own);
    throw error;
  });
  waitingRoom?.admitTo(listener);
  lock[Symbol.dispose]();
}

function mayReplace(layout: Layout, current: string | undefined, takeover: Takeover | undefined): boolean {
  if (takeover === undefined || takeover === "restart") return false;
  if (current === undefined || takeover !== "newer") return true;
  return greaterThan(releaseOf(ownVersion(layout)), releaseOf(current)) && !existsSync(trialFiles(layout).pin);
}

/** Refuses data that this version cannot read while the old server is still running. */
function planTrial(layout: Layout, from: string, takeover: Takeover | undefined) {
  const pin = takeover === "rollback" || takeover === "rollback-data";
  if (canRead(layout.database)) return { from, pin };

  const { previousData } = trialFiles(layout);
  const message = `Version ${releaseOf(ownVersion(layout))} cannot read what ${releaseOf(from)} has stored.`;
  if (!(pin || takeover === "revert") || !existsSync(previousData) || !canRead(previousData))
    throw new VibexError("data_too_new", message);
  if (takeover === "rollback") throw new VibexError("rollback_loses_data", message);
  return { from, pin, keepAs: safetyCopyPath(layout, releaseOf(from)) };
}

function canRead(path: string): boolean {
  if (!existsSync(path)) return true;
  const database = new Database(path, { fileMustExist: true });
  try {
    return Number(database.pragma("user_version", { simple: true })) <= SCHEMA_VERSION;
  } catch (error) {
    throw explainCorruption(error, path);
  } finally {
    database.close();
  }
}

/**
 * Writes the pid as a hint for the launch script's `running` command. If the file is missing, that command assumes that
 * a server may be running.
 */
function writePidFile({ runDir }: Layout): void {
  const path = join(runDir, "server.pid");
  try {
    writeFileSync(path, `${process.pid}\n`);
  } catch {
    rmSync(path, { force: true });
  }
}
