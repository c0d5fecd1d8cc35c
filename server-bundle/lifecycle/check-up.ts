import { existsSync, statfsSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { CheckUp } from "#protocol/installation/check-up.ts";
import type { Layout } from "../host/layout.ts";
import { logoutPolicy } from "../host/logout-policy.ts";
import { explainCorruption } from "../server/storage/database.ts";
import { SCHEMA_VERSION } from "../server/storage/migrations.ts";

/** What `vibex doctor` cannot see from outside. It needs no server, and changes no data. */
export async function checkUp({ stateDir, database }: Layout): Promise<CheckUp> {
  const { bavail, bsize, files, ffree } = statfsSync(stateDir);
  return {
    // Some file systems make inodes as needed, and report none.
    freeBytes: files > 0 && ffree === 0 ? 0 : bavail * bsize,
    dataProblem: existsSync(database) ? problemOf(database)?.toJSON() : undefined,
    logoutWarning: (await logoutPolicy()).warning,
  };
}

function problemOf(path: string): VibexError | undefined {
  const database = new Sqlite(path, { readonly: true });
  try {
    const format = Number(database.pragma("user_version", { simple: true }));
    if (format > SCHEMA_VERSION) {
      return new VibexError("data_too_new", `${path} has format ${format}; this server reads up to ${SCHEMA_VERSION}.`);
    }
    const verdict = String(database.pragma("quick_check", { simple: true }));
    if (verdict !== "ok")
      return new VibexError("data_damaged", `The database ${path} is damaged.`, { detail: verdict });
    return undefined;
  } catch (error) {
    if (hasCode(error, "SQLITE_IOERR_SHMSIZE")) return new VibexError("disk_full");
    return VibexError.from(explainCorruption(error, path));
  } finally {
    database.close();
  }
}
