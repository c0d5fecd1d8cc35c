import { hash } from "node:crypto";
import { constants, copyFileSync, createWriteStream, existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import type { Database } from "better-sqlite3";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { type BackupSummary, openBackup, type RestoreReport } from "#protocol/installation/backup.ts";
import type { Layout } from "../../host/layout.ts";
import { Audit } from "../../server/core/access/audit.ts";
import { lockInstance, openDatabase } from "../../server/storage/database.ts";
import { stopServer } from "../admin.ts";
import { removeWriteAheadLog, safetyCopyPath } from "../database-files.ts";
import { takeLifecycleLock } from "../lifecycle-lock.ts";
import { start } from "../start.ts";
import { finishOrUndoTrial } from "../trial.ts";
import { carryOver } from "./carry-over.ts";
import { scratchDatabase } from "./scratch-database.ts";

const ACCOUNT = { id: null, name: "the account" };

/** Puts the backup on stdin in place of the database. It needs no server, and leaves one running. */
export async function restore(layout: Layout): Promise<RestoreReport> {
  const { summary, gzipped } = openBackup(await buffer(process.stdin), (bytes) => hash("sha256", bytes));
  const { kept, warnings } = await replaceData(layout, summary, gzipped).catch(async (error: unknown) => {
    // The data is unchanged, so start the server on it again. If that fails too, the first error is still the one to
    // report.
    await start(layout).catch(() => {});
    throw error;
  });
  const started = await start(layout).catch((cause: unknown) => {
    const { code, message, detail } = VibexError.from(cause);
    const remedy = { id: "restore_another_backup", args: { kept } } as const;
    throw new VibexError(code, `The backup is in place, but the server did not start. ${message}`, { detail, remedy });
  });
  return { ...started, kept, warnings: [...warnings, ...started.warnings] };
}

/** The final rename commits the restore. Clients that reconnect meanwhile wait for the lifecycle lock. */
async function replaceData(layout: Layout, summary: BackupSummary, gzipped: Uint8Array) {
  using _lock = await takeLifecycleLock(layout);
  finishOrUndoTrial(layout);
  using scratch = scratchDatabase(layout);
  using held = new DisposableStack();
  const database = held.adopt(await unpack(gzipped, scratch.path), (opened) => opened.close());

  await stopServer(layout, false);
  held.adopt(lockInstance(layout), (lock) => lock.close());
  const kept = makeSafetyCopy(layout);
  const warnings = await carryOver(database, layout);
  const name = `${summary.hostname} ${new Date(summary.createdAt).toISOString()}`;
  new Audit(database, console).record(ACCOUNT, "backup.restore", { name });
  // Unlike closing, this fails if the log cannot be written into the file and flushed.
  database.pragma("wal_checkpoint(TRUNCATE)");
  database.close();
  removeWriteAheadLog(layout);
  renameSync(scratch.path, layout.database);
  return { kept, warnings };
}

/** Returns the backup's database, migrated to this version's format and checked for damage. */
async function unpack(gzipped: Uint8Array, path: string): Promise<Database> {
  using cleanUp = new DisposableStack();
  try {
    await pipeline([gzipped], createGunzip(), createWriteStream(path, { mode: 0o600, flush: true }));
    const database = cleanUp.adopt(openDatabase(path), (opened) => opened.close());
    const fresh = openDatabase(":memory:");
    const isIntact =
      database.pragma("integrity_check", { simple: true }) === "ok" &&
      database.pragma("foreign_key_check", { simple: true }) === undefined &&
      structureOf(database) === structureOf(fresh);
    fresh.close();
    if (!isIntact) throw new VibexError("data_damaged");
    cleanUp.move();
    return database;
  } catch (cause) {
    if (hasCode(cause, "data_too_new")) {
      throw new VibexError("data_too_new", "The backup is from a newer version than the host's.", {
        remedy: { id: "upgrade_then_restore" },
      });
    }
    if (!hasCode(cause, "data_damaged", "Z_DATA_ERROR", "Z_BUF_ERROR", "SQLITE_ERROR")) throw cause;
    throw new VibexError("backup_invalid", "The database in the backup is damaged, or is not a server's.", { cause });
  }
}

function structureOf(database: Database): string {
  const columns = `SELECT s.type, s.name, c.name, c.type FROM sqlite_schema s
    LEFT JOIN pragma_table_info(s.name) c ORDER BY s.name, c.cid`;
  return JSON.stringify(database.prepare(columns).raw().all());
}

/**
 * Copies the current database byte for byte before SQLite opens it, in case it is damaged and the user wants to repair
 * it.
 */
function makeSafetyCopy(layout: Layout): string | undefined {
  const { database } = layout;
  if (!existsSync(database)) return undefined;
  const kept = safetyCopyPath(layout, "before-restore");
  mkdirSync(dirname(kept), { recursive: true, mode: 0o700 });
  for (const suffix of ["", "-wal"]) {
    if (existsSync(database + suffix)) copyFileSync(database + suffix, kept + suffix, constants.COPYFILE_EXCL);
  }
  return kept;
}
