import { createHash } from "node:crypto";
import { createReadStream, existsSync, openSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import Sqlite from "better-sqlite3";
import { VibexError } from "#protocol/errors.ts";
import { type BackupSummary, backupHeader } from "#protocol/installation/backup.ts";
import { releaseOf } from "#protocol/installation/reports.ts";
import type { Layout } from "../../host/layout.ts";
import { ownVersion } from "../../host/versions.ts";
import { explainCorruption } from "../../server/storage/database.ts";
import { takeLifecycleLock } from "../lifecycle-lock.ts";
import { BACKUP_PARTS } from "./parts.ts";
import { scratchDatabase } from "./scratch-database.ts";

/** Prints a backup file, whether or not a server runs. */
export async function writeBackup(layout: Layout): Promise<undefined> {
  if (process.stdout.isTTY) {
    throw new VibexError("invalid_input", "A backup is not text.", { next: "Redirect the output to a file." });
  }
  if (!existsSync(layout.database)) throw new VibexError("invalid_input", "The server has stored nothing yet.");
  const { summary, bytes } = await snapshot(layout).catch((error: unknown) =>
    Promise.reject(explainCorruption(error, layout.database)),
  );
  async function* frame(gzipped: AsyncIterable<Buffer>) {
    const header = backupHeader(summary);
    const checksum = createHash("sha256").update(header);
    yield header;
    for await (const chunk of gzipped) {
      checksum.update(chunk);
      yield chunk;
    }
    yield checksum.digest("hex");
  }
  await pipeline(bytes, createGzip(), frame, process.stdout);
}

/**
 * The temporary copy is unlinked before it is read. So a slow link holds no lock, and a dropped link leaves no file
 * behind.
 */
async function snapshot(layout: Layout): Promise<{ summary: BackupSummary; bytes: Readable }> {
  using _lock = await takeLifecycleLock(layout);
  using scratch = scratchDatabase(layout);
  using opened = new DisposableStack();
  const open = (path: string) => opened.adopt(new Sqlite(path, { fileMustExist: true }), (file) => file.close());
  writeFileSync(scratch.path, "", { mode: 0o600 });
  // VACUUM INTO reads in one transaction, and leaves out the deleted data in free pages.
  open(layout.database).prepare("VACUUM INTO ?").run(scratch.path);

  const copy = open(scratch.path);
  copy.exec("PRAGMA journal_mode = MEMORY; PRAGMA secure_delete = ON");
  for (const table of BACKUP_PARTS.flatMap((part) => part.omittedTables ?? [])) copy.exec(`DELETE FROM ${table}`);
  const tables = copy.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  const count = (table: string) => Number(copy.prepare(`SELECT count(*) FROM "${table}"`).pluck().get());
  const summary = {
    createdAt: Date.now(),
    hostname: hostname(),
    version: releaseOf(ownVersion(layout)),
    schemaVersion: Number(copy.pragma("user_version", { simple: true })),
    rows: Object.fromEntries(tables.map((table) => [table, count(table)])),
  };
  return { summary, bytes: createReadStream("", { fd: openSync(scratch.path, "r") }) };
}
