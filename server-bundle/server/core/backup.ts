import { createPrivateKey } from "node:crypto";
import type { BackupPart, Restore } from "./backup-part.ts";

const AUDIT_COLUMNS = "at, deviceId, deviceName, action, subject, outcome";

/** A restore must not roll back the server's identity, who may use the server, or the record of what they did. */
export const coreBackup: BackupPart = {
  // The server's private key, and rows that matter only for a few minutes.
  omittedTables: ["identity", "pairingCodes", "mutations"],
  prepare({ database }) {
    // An unknown device pairs over its login with full control, so only revoked and limited devices are worth restoring.
    database.exec("DELETE FROM devices WHERE revokedAt IS NULL AND permission = 'full-control'; DELETE FROM identity");
  },
  carryOver: [
    { name: "identity", copy: copyIdentity },
    {
      name: "devices",
      adviceIfLost:
        "Devices that were revoked or limited after the backup was made can pair again: see `vibex device list`.",
      copy: ({ database }) => database.exec("REPLACE INTO devices SELECT * FROM host.devices"),
    },
    { name: "audit", copy: mergeAudit },
    {
      name: "recent requests",
      copy: ({ database }) => database.exec("REPLACE INTO mutations SELECT * FROM host.mutations"),
    },
  ],
};

function copyIdentity({ database }: Restore): void {
  // Throws if the key is missing or damaged.
  createPrivateKey(String(database.prepare("SELECT privateKey FROM host.identity").pluck().get()));
  database.exec("INSERT INTO identity SELECT * FROM host.identity");
}

function mergeAudit({ database }: Restore): void {
  database.exec(`
    CREATE TABLE merged AS SELECT id, ${AUDIT_COLUMNS} FROM main.audit
      WHERE (at, action, subject) NOT IN (SELECT at, action, subject FROM host.audit)
      UNION ALL SELECT id, ${AUDIT_COLUMNS} FROM host.audit;
    DELETE FROM main.audit;
    INSERT INTO main.audit (${AUDIT_COLUMNS}) SELECT ${AUDIT_COLUMNS} FROM merged ORDER BY at, id;
    DROP TABLE merged`);
}
