import type { Database } from "better-sqlite3";
import type { KeptAgent } from "../../keeper-api/agents.ts";
import type { KeptTerminal } from "../../keeper-api/terminals.ts";

/**
 * One feature's part in backup and restore. A backup is a copy of the whole database, so a feature needs a part only
 * if some of its rows must stay out of the backup, or must survive a restore.
 *
 * `lifecycle/backup/parts.ts` lists the parts. They run with no server, and the `backup` command loads them all, so
 * load anything large with `await import()`.
 */
export interface BackupPart {
  /** Tables that are emptied in the backup. */
  readonly omittedTables?: readonly string[];
  /** The first step of a restore: removes rows from the backup that must not come back. */
  prepare?(restore: Restore): void;
  /** The second step: copies rows from the host's current database, which is attached as `host`. */
  readonly carryOver?: readonly CarryOver[];
  /** The last step, which runs even if nothing could be carried over. Returns warnings for the user. */
  finish?(restore: Restore): string[] | Promise<string[]>;
}

export interface CarryOver {
  /** Names the data in a warning, if it cannot be read. Steps with the same name share one transaction. */
  readonly name: string;
  /** Added to that warning. */
  readonly adviceIfLost?: string;
  copy(restore: Restore): void;
}

export interface Restore {
  /** The backup's database, migrated to this version's format. It is about to replace the host's. */
  readonly database: Database;
  /** What the keepers hold now. It keeps running through the restore. */
  readonly held: { readonly terminals: readonly KeptTerminal[]; readonly agents: readonly KeptAgent[] };
}

/** The name of the steps that keep the records of what the keepers hold. */
export const RUNNING_WORK = "running work";
