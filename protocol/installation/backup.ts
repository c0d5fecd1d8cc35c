import * as z from "zod";
import { VibexError } from "../errors.ts";
import type { StartReport } from "./reports.ts";

/*
 * A backup file of format 1, in order:
 *   the line `vibex-remote backup 1`
 *   a line of JSON: the summary
 *   an SQLite database, gzipped
 *   the SHA-256 of all that, as 64 hexadecimal digits
 */
const SIGNATURE = "vibex-remote backup ";
const FORMAT = 1;
const CHECKSUM_BYTES = 64;
const MAX_HEADER_BYTES = 4096;
const NEWLINE = 0x0a;

/** Both ends hold the file in memory, to verify it before they act on it. */
export const MAX_BACKUP_BYTES = 512 * 1024 * 1024;

export const BackupSummary = z.object({
  createdAt: z.int().min(0).max(8.64e15),
  hostname: z.string(),
  version: z.string(),
  schemaVersion: z.int(),
  /** How many rows each table has. */
  rows: z.record(z.string(), z.int()),
});
export type BackupSummary = z.infer<typeof BackupSummary>;

/** What `vibex-server restore` prints. */
export interface RestoreReport extends StartReport {
  /** The copy, on the host, of the database that was replaced. */
  readonly kept?: string;
}

export function backupHeader(summary: BackupSummary): string {
  return `${SIGNATURE}${FORMAT}\n${JSON.stringify(summary)}\n`;
}

/** Verifies a backup file and splits it into its summary and its database. `sha256` returns hexadecimal digits. */
export function openBackup(
  file: Uint8Array,
  sha256: (bytes: Uint8Array) => string,
): { summary: BackupSummary; gzipped: Uint8Array } {
  const decode = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
  const [first = "", second = ""] = decode(file.subarray(0, MAX_HEADER_BYTES)).split("\n");
  if (!first.startsWith(SIGNATURE)) {
    throw new VibexError("backup_invalid", "That file is not a Vibex Remote backup.", {
      remedy: { id: "choose_backup_file" },
    });
  }
  const format = Number(first.slice(SIGNATURE.length));
  if (format > FORMAT) {
    throw new VibexError("data_too_new", `The backup has format ${format}, and this version reads ${FORMAT}.`);
  }
  const content = file.subarray(0, -CHECKSUM_BYTES);
  if (sha256(content) !== decode(file.subarray(-CHECKSUM_BYTES))) {
    const cause = first.endsWith("\r") ? "its line endings were converted" : "it was cut short or altered";
    throw new VibexError("backup_invalid", `The backup does not match its checksum: ${cause}.`);
  }
  try {
    const headerEnd = content.indexOf(NEWLINE, content.indexOf(NEWLINE) + 1);
    return { summary: BackupSummary.parse(JSON.parse(second)), gzipped: content.subarray(headerEnd + 1) };
  } catch (cause) {
    throw new VibexError("backup_invalid", "The backup's summary cannot be read.", { cause });
  }
}

export function requireBackupSize(bytes: number): void {
  if (bytes > MAX_BACKUP_BYTES) throw new VibexError("backup_too_large");
}
