import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Layout } from "../host/layout.ts";

const POLL_MS = 10;
const TIMEOUT_MS = 120_000;

/** Waits for the lock under which servers are started and replaced, one at a time on each machine. */
export function takeLifecycleLock(layout: Layout): Promise<Disposable> {
  return takeLock(join(layout.stateDir, "lifecycle.lock"));
}

/**
 * Waits for the lock that covers a change of version and, if that fails, its reversal. Take it before the lifecycle
 * lock.
 */
export function takeActivationLock(layout: Layout): Promise<Disposable> {
  return takeLock(join(layout.stateDir, "activation.lock"));
}

/** SQLite's lock on an empty file: the kernel frees it however its holder ends, so none is ever stale. */
async function takeLock(path: string): Promise<Disposable> {
  const deadline = performance.now() + TIMEOUT_MS;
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
