import { join } from "node:path";
import Sqlite, { type Database } from "better-sqlite3";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Layout } from "../../host/layout.ts";
import { MIGRATIONS } from "./migrations.ts";

/** How long to wait for the lock. A server that has been told to stop releases it within this time. */
const LOCK_WAIT_MS = 1_000;
/** Tables that are too large to check at every start, and are not needed to start. `doctor` does check them. */
const LARGE_TABLES = ["agentEvents", "agentImages", "audit", "mutations", "notebooks"];

/** Makes this process the only server of its data for as long as it holds the result. The kernel frees it on death. */
export function lockInstance(layout: Layout): Database {
  const lock = new Sqlite(join(layout.stateDir, "server.lock"), { timeout: LOCK_WAIT_MS });
  try {
    lock.pragma("journal_mode = MEMORY");
    return lock.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    throw hasCode(error, "SQLITE_BUSY") ? new VibexError("server_already_running") : error;
  }
}

/** Opens and migrates. Data that is damaged, or newer than these migrations, is refused and left untouched. */
export function openDatabase(path: string, migrations: readonly string[] = MIGRATIONS): Database {
  const database = new Sqlite(path);
  try {
    const version = database.pragma("user_version", { simple: true }) as number;
    if (version > migrations.length) {
      throw new VibexError(
        "data_too_new",
        `${path} has format ${version}; this server reads up to ${migrations.length}.`,
      );
    }
    if (!isIntact(database)) throw new VibexError("data_damaged", `The database ${path} is damaged.`);
    // With these settings a commit survives a crash of the server. Only a crash of the whole host can lose the last
    // few.
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = NORMAL");
    database.pragma("foreign_keys = ON");
    database.pragma("cache_size = -2000");
    database.transaction(() => {
      for (const migration of migrations.slice(version)) database.exec(migration);
      if (version < migrations.length) database.pragma(`user_version = ${migrations.length}`);
    })();
    return database;
  } catch (error) {
    database.close();
    throw explainCorruption(error, path);
  }
}

/** Runs before the first write, so that a failed start leaves damaged data unchanged. */
function isIntact(database: Database): boolean {
  return database
    .prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'")
    .pluck()
    .all()
    .filter((table) => !LARGE_TABLES.includes(table))
    .every((table) => database.pragma(`quick_check("${table}")`, { simple: true }) === "ok");
}

/** Turns SQLite's errors for an unreadable file into `data_damaged`, and returns any other error as it is. */
export function explainCorruption(error: unknown, path: string): unknown {
  if (!hasCode(error, "SQLITE_NOTADB", "SQLITE_CORRUPT")) return error;
  return new VibexError("data_damaged", `The database ${path} is damaged.`, { cause: error });
}
