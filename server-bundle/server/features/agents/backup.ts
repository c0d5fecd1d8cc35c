import { type BackupPart, type Restore, RUNNING_WORK } from "../../core/backup-part.ts";
import type { AgentRecord } from "./records.ts";

export const agentsBackup: BackupPart = {
  carryOver: [{ name: RUNNING_WORK, copy: copyHeldAgents }],
  async finish(restore) {
    renameOnConflict(restore);
    await markAbsentAgentsStale(restore);
    return [];
  },
};

/** An agent whose workspace is not in the backup moves to the home workspace. */
function copyHeldAgents({ database, held }: Restore): void {
  for (const { id } of held.terminals) {
    database.prepare("REPLACE INTO agentTerminals SELECT * FROM host.agentTerminals WHERE terminalId = ?").run(id);
  }
  const workspace = "iif(workspaceId IN (SELECT id FROM main.workspaces), workspaceId, 'home')";
  // The keeper has dropped the events that the host has stored, so the backup's timeline would have a gap.
  const statements = [
    "DELETE FROM main.agentEvents WHERE agentId = ?",
    "DELETE FROM main.agents WHERE id = ?",
    `INSERT INTO agents SELECT id, ${workspace}, json_set(record, '$.workspaceId', ${workspace})
     FROM host.agents WHERE id = ?`,
    "INSERT INTO agentEvents SELECT * FROM host.agentEvents WHERE agentId = ?",
    "INSERT INTO agentImages SELECT * FROM host.agentImages WHERE agentId = ?",
  ];
  for (const { id } of held.agents) for (const statement of statements) database.prepare(statement).run(id);
}

/** An agent that a keeper holds keeps its name, so another session with that name is renamed to its own id. */
function renameOnConflict({ database, held }: Restore): void {
  const rename = database.prepare(
    `UPDATE agents SET record = json_set(record, '$.name', id) WHERE id <> @id
     AND record ->> 'name' = coalesce((SELECT record ->> 'name' FROM agents WHERE id = @id), @name)`,
  );
  for (const { id, label } of held.agents) rename.run({ id, name: label.name });
}

/**
 * Marks agents stale that the backup shows as running and that no keeper holds. If the next server found them, it
 * would also kill their processes, which may belong to another installation on this account.
 */
async function markAbsentAgentsStale({ database, held }: Restore): Promise<void> {
  const [{ describeLostAgent }, { hasProcess }, { Timelines }] = await Promise.all([
    import("./lost-agent.ts"),
    import("./records.ts"),
    import("./timelines.ts"),
  ]);
  const timelines = new Timelines(database);
  for (const text of database.prepare<[], string>("SELECT record FROM agents").pluck().all()) {
    const record = JSON.parse(text) as AgentRecord;
    if (!hasProcess(record) || held.agents.some(({ id }) => id === record.id)) continue;
    const { status, events } = describeLostAgent(record, timelines);
    timelines.append(record.id, events);
    database.prepare("UPDATE agents SET record = ? WHERE id = ?").run(JSON.stringify({ ...record, status }), record.id);
  }
}
