import { type BackupPart, type Restore, RUNNING_WORK } from "../../core/backup-part.ts";

export const terminalsBackup: BackupPart = {
  carryOver: [{ name: RUNNING_WORK, copy: copyHeldTerminals }],
  finish(restore) {
    deleteOnNameConflict(restore);
    return [];
  },
};

/** Skips a terminal whose workspace is not in the backup. The next server records it in the home workspace. */
function copyHeldTerminals({ database, held }: Restore): void {
  const sql = `REPLACE INTO terminals SELECT * FROM host.terminals
    WHERE id = ? AND workspaceId IN (SELECT id FROM main.workspaces)`;
  for (const { id } of held.terminals) database.prepare(sql).run(id);
}

/** A terminal that a keeper holds keeps its name, so the backup's record of another with that name is deleted. */
function deleteOnNameConflict({ database, held }: Restore): void {
  const deleteConflicting = database.prepare(
    `DELETE FROM terminals WHERE workspaceId = @workspaceId AND name = @name
     AND id NOT IN (SELECT value FROM json_each(@heldIds)) AND @id NOT IN (SELECT id FROM terminals)`,
  );
  const heldIds = JSON.stringify(held.terminals.map(({ id }) => id));
  for (const { id, label } of held.terminals) {
    deleteConflicting.run({ id, heldIds, workspaceId: label.workspaceId, name: label.name });
  }
}
