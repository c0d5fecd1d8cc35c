import { existsSync } from "node:fs";
import type { Database } from "better-sqlite3";
import { VibexError } from "#protocol/errors.ts";
import type { Layout } from "../../host/layout.ts";
import { KeeperLink } from "../../keeper-api/keeper-link.ts";
import type { CarryOver, Restore } from "../../server/core/backup-part.ts";
import { BACKUP_PARTS } from "./parts.ts";

/**
 * Has each feature bring into the backup's database what a restore must not roll back. Returns warnings for the user.
 */
export async function carryOver(database: Database, layout: Layout): Promise<string[]> {
  const restore: Restore = { database, held: await listHeldWork(layout) };
  for (const part of BACKUP_PARTS) part.prepare?.(restore);
  const failed = copyFromHost(restore, layout.database);
  const warnings = failed.length > 0 ? [describeLoss(failed)] : [];
  for (const part of BACKUP_PARTS) warnings.push(...((await part.finish?.(restore)) ?? []));
  return warnings;
}

/** Throws if a keeper does not answer: without its list, the restore would drop the records of running work. */
async function listHeldWork(layout: Layout): Promise<Restore["held"]> {
  using connections = new DisposableStack();
  const keepers = (await KeeperLink.toAll(layout)).map((link) => connections.use(link));
  const terminals = await Promise.all(keepers.map((keeper) => keeper.call("terminal.list", {})));
  const agents = await Promise.all(keepers.map((keeper) => keeper.call("agent.list", {})));
  return { terminals: terminals.flat(), agents: agents.flat() };
}

/** Returns the steps that failed because the host's database is damaged or missing. */
function copyFromHost(restore: Restore, hostDatabase: string): CarryOver[] {
  const { database } = restore;
  const steps = BACKUP_PARTS.flatMap((part) => part.carryOver ?? []);
  const attach = (): unknown => database.prepare("ATTACH ? AS host").run(hostDatabase);
  if (!existsSync(hostDatabase) || !succeeds(attach)) return steps;
  const copyGroup = database.transaction((group: CarryOver[]) => {
    for (const step of group) step.copy(restore);
  });
  const groups = [...Map.groupBy(steps, ({ name }) => name).values()];
  const failed = groups.filter((group) => !succeeds(() => copyGroup(group)));
  database.exec("DETACH host");
  return failed.flat();
}

function describeLoss(failed: readonly CarryOver[]): string {
  const names = [...new Set(failed.map(({ name }) => name))].join(", ");
  const advice = failed.flatMap(({ adviceIfLost }) => adviceIfLost ?? []);
  return [`The host's own data was damaged or missing, so these were not carried over: ${names}.`, ...advice].join(" ");
}

/**
 * A damaged database can cause almost any error, so all are caught. The exception is a full disk, which must stop the
 * restore.
 */
function succeeds(task: () => unknown): boolean {
  try {
    task();
    return true;
  } catch (error) {
    if (VibexError.from(error).code === "disk_full") throw error;
    return false;
  }
}
