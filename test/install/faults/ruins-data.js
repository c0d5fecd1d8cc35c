// A version whose server wrecks the database, as a bad migration would, and crashes just before it would commit.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import Database from "better-sqlite3";

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  if (!to.endsWith("/current")) return renameSync(from, to);
  const database = new Database(join(process.env.VIBEX_STATE_DIR, "vibex.db"));
  database.exec("PRAGMA foreign_keys = OFF; DROP TABLE terminals; DROP TABLE devices; PRAGMA user_version = 999");
  console.error("The migration went wrong.");
  process.exit(3);
};
syncBuiltinESMExports();
