import { existsSync } from "node:fs";
import type { BackupPart, Restore } from "../../core/backup-part.ts";

const MAX_NAMED_FOLDERS = 10;

export const workspacesBackup: BackupPart = { finish: warnOfMissingFolders };

function warnOfMissingFolders({ database }: Restore): string[] {
  const missing = database
    .prepare<[], string>("SELECT rootPath FROM projects UNION SELECT worktreePath FROM workspaces")
    .pluck()
    .all()
    .filter((path) => path && !existsSync(path));
  if (missing.length === 0) return [];
  const more = missing.length > MAX_NAMED_FOLDERS ? ` and ${missing.length - MAX_NAMED_FOLDERS} more` : "";
  return [
    `The backup names folders that this host lacks: ${missing.slice(0, MAX_NAMED_FOLDERS).join(", ")}${more}. Put them there, or use \`vibex workspace relocate\`.`,
  ];
}
