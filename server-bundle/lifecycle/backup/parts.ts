import { coreBackup } from "../../server/core/backup.ts";
import type { BackupPart } from "../../server/core/backup-part.ts";
import { agentsBackup } from "../../server/features/agents/backup.ts";
import { terminalsBackup } from "../../server/features/terminals/backup.ts";
import { workspacesBackup } from "../../server/features/workspaces/backup.ts";

/** Each step of a restore runs the parts in this order. */
export const BACKUP_PARTS: readonly BackupPart[] = [coreBackup, terminalsBackup, agentsBackup, workspacesBackup];
