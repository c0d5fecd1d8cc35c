import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import { hasCode } from "#protocol/errors.ts";
import type { Layout } from "../host/layout.ts";
import { linkedVersion, linkVersion, ownVersion } from "../host/versions.ts";
import { removeDatabase, removeWriteAheadLog } from "./database-files.ts";

/**
 * A change of version is a trial until the `current` link moves, which is the commit. Until then no client is served,
 * so putting the snapshot back loses nothing. The journal lets whoever next holds the lifecycle lock finish or undo it.
 */
interface Journal {
  readonly from: string;
  readonly to: string;
  readonly pin?: boolean;
  /**
   * Where to keep the snapshot permanently. Set when the trial runs on older data, so that the newer data is not lost.
   */
  readonly keepAs?: string;
}

export function trialFiles({ stateDir }: Layout) {
  return {
    journal: join(stateDir, "trial.json"),
    snapshot: join(stateDir, "trial.db"),
    /** The database as the previous version left it. */
    previousData: join(stateDir, "previous.db"),
    pin: join(stateDir, "pin"),
  };
}

/** Call with the lifecycle lock held and no server running. */
export async function beginTrial(layout: Layout, plan: Omit<Journal, "to">): Promise<void> {
  const { journal, snapshot, previousData } = trialFiles(layout);
  if (existsSync(layout.database)) {
    const database = new Database(layout.database, { fileMustExist: true });
    try {
      writeFileSync(snapshot, "", { mode: 0o600 });
      await database.backup(snapshot, { progress: () => 10_000 });
    } finally {
      database.close();
    }
  }
  writeFileSync(`${journal}.new`, JSON.stringify({ ...plan, to: ownVersion(layout) }), { flush: true });
  renameSync(`${journal}.new`, journal);
  flushFolder(layout.stateDir);
  if (plan.keepAs) {
    removeWriteAheadLog(layout);
    await copyFile(previousData, layout.database);
    carryDevices(snapshot, layout.database);
  }
}

export function commitTrial(layout: Layout): void {
  linkVersion(layout, "current", ownVersion(layout));
  flushFolder(layout.stateDir);
  finishOrUndoTrial(layout);
}

/** Finishes a trial that was committed and undoes one that was not. Safe to cut short at any point and to repeat. */
export function finishOrUndoTrial(layout: Layout): void {
  const files = trialFiles(layout);
  if (existsSync(files.journal)) {
    const journal = JSON.parse(readFileSync(files.journal, "utf8")) as Journal;
    if (linkedVersion(layout, "current") === journal.to) finish(layout, journal);
    else if (existsSync(files.snapshot)) {
      removeWriteAheadLog(layout);
      renameSync(files.snapshot, layout.database);
    }
    flushFolder(layout.stateDir);
    rmSync(files.journal);
  }
  // A snapshot with no journal is incomplete, and is of no use.
  removeDatabase(files.snapshot);
}

function finish(layout: Layout, { from, pin, keepAs }: Journal): void {
  const files = trialFiles(layout);
  linkVersion(layout, "previous", from);
  if (pin) writeFileSync(files.pin, "");
  rmSync(join(layout.stateDir, "failed"), { force: true });
  if (!existsSync(files.snapshot)) return;
  if (keepAs && !existsSync(keepAs)) {
    mkdirSync(dirname(keepAs), { recursive: true });
    linkSync(files.snapshot, keepAs);
  }
  renameSync(files.snapshot, files.previousData);
}

/** Older data must not let a revoked device back in. Where the newer list cannot be read, every device pairs again. */
function carryDevices(newer: string, older: string): void {
  using cleanUp = new DisposableStack();
  const database = cleanUp.adopt(new Database(older), (opened) => opened.close());
  const columns = database.prepare("SELECT name FROM pragma_table_info('devices')").pluck().all().join(", ");
  database.prepare("ATTACH ? AS newer").run(newer);
  database.prepare("UPDATE main.devices SET revokedAt = coalesce(revokedAt, ?)").run(Date.now());
  try {
    database.exec(`REPLACE INTO main.devices (${columns}) SELECT ${columns} FROM newer.devices`);
  } catch (error) {
    if (!hasCode(error, "SQLITE_ERROR")) throw error;
  }
}

function flushFolder(path: string): void {
  const folder = openSync(path, "r");
  try {
    fsyncSync(folder);
  } catch {
    // Some network file systems cannot flush a folder. They rename synchronously instead.
  } finally {
    closeSync(folder);
  }
}
