import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Layout } from "../layout.ts";

const POLL_MS = 10;
const PATIENCE_MS = 120_000;

/**
 * Waits for the lock under which servers are started and replaced, one at a time on each machine.
 * It is SQLite's lock on an empty file, so the kernel frees it however its holder ends, and none is ever stale.
 */
export async function takeLifecycleLock(layout: Layout): Promise<Disposable> {
  const path = join(layout.stateDir, "lifecycle.lock");
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    let file: Database.Database | undefined;
    try {
      file = new Database(path, { timeout: 0 });
      file.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
      return { [Symbol.dispose]: file.close.bind(file) };
    } catch (error) {
      file?.close();
      if (!(error instanceof Database.SqliteError)) throw error;
      if (!hasCode(error, "SQLITE_BUSY")) {
        throw new VibexError("lock_unavailable", `Cannot lock ${path}: ${error.message}.`);
      }
    }
    await sleep(POLL_MS);
  }
  throw new VibexError("lock_held");
}
