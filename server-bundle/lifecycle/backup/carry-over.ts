import { createPrivateKey } from "node:crypto";
import { existsSync } from "node:fs";
import type { Database } from "better-sqlite3";
import { VibexError } from "#protocol/errors.ts";
import type { Layout } from "../../host/layout.ts";
import type { KeptAgent } from "../../keeper-api/agents.ts";
import { KeeperLink } from "../../keeper-api/keeper-link.ts";
import type { KeptTerminal } from "../../keeper-api/terminals.ts";
import { loseAgent } from "../../server/features/agents/lost-agent.ts";
import { type AgentRecord, hasProcess } from "../../server/features/agents/records.ts";
import { Timelines } from "../../server/features/agents/timelines.ts";

const AUDIT_COLUMNS = "at, deviceId, deviceName, action, subject, outcome";

/**
 * Brings into a backup's database what a restore must not take back: who the server is, who may use it, what they
 * did, and the work that is running. Each part that cannot be read from the host's database is named in the warnings.
 */
export async function carryOver(database: Database, layout: Layout): Promise<string[]> {
  const { terminals, agents } = await runningWork(layout);
  // A device that is unknown pairs over its login with full control, so only the backup's limits are worth having.
  database.exec("DELETE FROM devices WHERE revokedAt IS NULL AND permission = 'full-control'; DELETE FROM identity");

  const parts = {
    identity: () => {
      createPrivateKey(String(database.prepare("SELECT privateKey FROM host.identity").pluck().get()));
      database.exec("INSERT INTO identity SELECT * FROM host.identity");
    },
    devices: () => database.exec("REPLACE INTO devices SELECT * FROM host.devices"),
    audit: () => mergeAudit(database),
    "recent requests": () => database.exec("REPLACE INTO mutations SELECT * FROM host.mutations"),
    "running work": () => carryWork(database, terminals, agents),
  };
  const isAttached =
    existsSync(layout.database) && succeeds(() => database.prepare("ATTACH ? AS host").run(layout.database));
  const lost = Object.entries(parts)
    .filter(([, carry]) => !isAttached || !succeeds(database.transaction(carry)))
    .map(([name]) => name);
  if (isAttached) database.exec("DETACH host");
  giveWay(database, terminals, agents);
  markAbsentAgents(database, agents);
  if (lost.length === 0) return [];
  const devices = lost.includes("devices")
    ? " Devices that were revoked or limited after the backup was made can pair again: see `vibex device list`."
    : "";
  return [`The host's own data was damaged or missing, so these were not carried over: ${lost.join(", ")}.${devices}`];
}

/** Throws if a keeper does not answer: without its list, the restore would drop the records of running work. */
async function runningWork(layout: Layout): Promise<{ terminals: KeptTerminal[]; agents: KeptAgent[] }> {
  using connections = new DisposableStack();
  const keepers = (await KeeperLink.toAll(layout)).map((link) => connections.use(link));
  const terminals = await Promise.all(keepers.map((keeper) => keeper.call("terminal.list", {})));
  const agents = await Promise.all(keepers.map((keeper) => keeper.call("agent.list", {})));
  return { terminals: terminals.flat(), agents: agents.flat() };
}

function mergeAudit(database: Database): void {
  database.exec(`
    CREATE TABLE merged AS SELECT id, ${AUDIT_COLUMNS} FROM main.audit
      WHERE (at, action, subject) NOT IN (SELECT at, action, subject FROM host.audit)
      UNION ALL SELECT id, ${AUDIT_COLUMNS} FROM host.audit;
    DELETE FROM main.audit;
    INSERT INTO main.audit (${AUDIT_COLUMNS}) SELECT ${AUDIT_COLUMNS} FROM merged ORDER BY at, id;
    DROP TABLE merged`);
}

/** Work in a workspace that the backup lacks moves to the home workspace. For a terminal, the next server does that. */
function carryWork(database: Database, terminals: KeptTerminal[], agents: KeptAgent[]): void {
  const isKnown = "workspaceId IN (SELECT id FROM main.workspaces)";
  const workspace = `iif(${isKnown}, workspaceId, 'home')`;
  for (const { id } of terminals) {
    database.prepare(`REPLACE INTO terminals SELECT * FROM host.terminals WHERE id = ? AND ${isKnown}`).run(id);
    database.prepare("REPLACE INTO agentTerminals SELECT * FROM host.agentTerminals WHERE terminalId = ?").run(id);
  }
  // The keeper has let go of the events that the host has stored, so the backup's timeline would have a gap.
  const statements = [
    "DELETE FROM main.agentEvents WHERE agentId = ?",
    "DELETE FROM main.agents WHERE id = ?",
    `INSERT INTO agents SELECT id, ${workspace}, json_set(record, '$.workspaceId', ${workspace})
     FROM host.agents WHERE id = ?`,
    "INSERT INTO agentEvents SELECT * FROM host.agentEvents WHERE agentId = ?",
    "INSERT INTO agentImages SELECT * FROM host.agentImages WHERE agentId = ?",
  ];
  for (const { id } of agents) for (const statement of statements) database.prepare(statement).run(id);
}

/** A name goes on meaning what is running, and not the backup's record of something that is gone. */
function giveWay(database: Database, terminals: KeptTerminal[], agents: KeptAgent[]): void {
  const dropNamesake = database.prepare(
    `DELETE FROM terminals WHERE workspaceId = @workspaceId AND name = @name
     AND id NOT IN (SELECT value FROM json_each(@held)) AND @id NOT IN (SELECT id FROM terminals)`,
  );
  const renameNamesake = database.prepare(
    `UPDATE agents SET record = json_set(record, '$.name', id) WHERE id <> @id
     AND record ->> 'name' = coalesce((SELECT record ->> 'name' FROM agents WHERE id = @id), @name)`,
  );
  const held = JSON.stringify(terminals.map(({ id }) => id));
  for (const { id, label } of terminals)
    dropNamesake.run({ id, held, workspaceId: label.workspaceId, name: label.name });
  for (const { id, label } of agents) renameNamesake.run({ id, name: label.name });
}

/** Left to the server, it would end their processes as strays, and those may be another installation's on this account. */
function markAbsentAgents(database: Database, held: KeptAgent[]): void {
  const timelines = new Timelines(database);
  for (const text of database.prepare<[], string>("SELECT record FROM agents").pluck().all()) {
    const record = JSON.parse(text) as AgentRecord;
    if (!hasProcess(record) || held.some(({ id }) => id === record.id)) continue;
    const { status, events } = loseAgent(record, timelines);
    timelines.append(record.id, events);
    database.prepare("UPDATE agents SET record = ? WHERE id = ?").run(JSON.stringify({ ...record, status }), record.id);
  }
}

/** Damage shows as almost any error. A full disk is no damage, and must stop the restore. */
function succeeds(task: () => unknown): boolean {
  try {
    task();
    return true;
  } catch (error) {
    if (VibexError.from(error).code === "disk_full") throw error;
    return false;
  }
}
