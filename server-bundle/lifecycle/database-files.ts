import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Layout } from "../host/layout.ts";

/** Removes a database and the files that SQLite keeps beside it. */
export function removeDatabase(path: string): void {
  for (const suffix of ["", "-journal", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
}

/** Call before replacing the database file. SQLite would otherwise replay the old file's log onto the new one. */
export function removeWriteAheadLog({ database }: Layout): void {
  for (const suffix of ["-wal", "-shm"]) rmSync(database + suffix, { force: true });
}

/** A new name for a copy of the database, which stays until the user deletes it. */
export function safetyCopyPath({ stateDir }: Layout, label: string): string {
  return join(stateDir, "kept", `${label}-${new Date().toISOString().replaceAll(/[-:.]/g, "")}.db`);
}
