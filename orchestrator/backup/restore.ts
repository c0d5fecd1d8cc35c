import { hash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import type { ReportProgress } from "#client/connection/progress.ts";
import { onFile } from "#protocol/errors/file-error.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import {
  type BackupSummary,
  openBackup,
  type RestoreReport,
  requireBackupSize,
} from "#protocol/installation/backup.ts";
import type { Route } from "../connection/route.ts";
import { currentLauncher, probe } from "../install/probe.ts";
import { provision } from "../install/provision.ts";
import { runServerCommand } from "../install/server-command.ts";
import type { Confirm } from "../install/upkeep.ts";
import { describeBackup } from "./describe.ts";

export interface Backup {
  readonly summary: BackupSummary;
  readonly content: Uint8Array;
}

export interface RestoreOptions {
  readonly backup: Backup;
  readonly confirm: Confirm;
  readonly report?: ReportProgress;
  readonly signal?: AbortSignal;
}

/** Reads a backup file, and verifies its checksum. */
export async function readBackup(file: string): Promise<Backup> {
  const stats = await onFile(file, () => stat(file));
  if (!stats.isFile()) throw new VibexError("invalid_input", `${file} is not a file.`);
  requireBackupSize(stats.size);
  const content = await onFile(file, () => readFile(file));
  return { summary: openBackup(content, (bytes) => hash("sha256", bytes)).summary, content };
}

/**
 * Asks for confirmation, then restores. It uses a shell and not the server, because the server may be unable to start.
 */
export async function restore(route: Route, options: RestoreOptions): Promise<RestoreReport> {
  const { backup, confirm, report, signal } = options;
  const { installDir, paths, key } = route.profile;
  await confirm(
    [
      ...describeBackup(backup.summary).slice(0, 2),
      `Replace the server's data on ${key.target} with this? What is running carries on, pairings stay, and a copy of the present data is kept.`,
    ].join("\n"),
  );
  return route.withShell(async (shell) => {
    const host = await probe(shell, { installDir, signal });
    if (!host.current?.whole) {
      await provision(shell, { installDir, cache: paths.cache, upgrade: false, report, signal }).catch(
        (error: unknown) => {
          // Damaged data does not stop the installation, and the restore is about to replace that data.
          if (!hasCode(error, "data_damaged")) throw error;
        },
      );
    }
    const payload = backup.content;
    return runServerCommand<RestoreReport>(shell, currentLauncher(host), ["restore"], { payload, signal });
  });
}
