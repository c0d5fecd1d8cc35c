// Stores a database and a backup of the present format in ./stored, made by a real server on a test host:
//   node scripts/run.cjs test/upkeep/store-format.ts
// Run it when a migration has been added. The files of a format that has been released never change.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { join } from "node:path";
import Sqlite, { type Database } from "better-sqlite3";
import { backUp } from "#orchestrator/backup/back-up.ts";
import { SCHEMA_VERSION } from "#server-bundle/server/storage/migrations.ts";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { startRun } from "../support/run.ts";
import { runtimeOf } from "../support/runtime.ts";
import { waitFor } from "../support/wait.ts";
import { sshWorld } from "../support/world.ts";

// A device is named after its computer, and this one's name is not for the repository.
os.hostname = () => "laptop";
syncBuiltinESMExports();

const stem = join(import.meta.dirname, "stored", `format-${SCHEMA_VERSION}`);
await using _run = await startRun();
await using world = await sshWorld({ host: { hostname: "workshop" } });
await using runtime = runtimeOf(world);
await world.account.exec(
  "git init -q app && git -C app -c user.name=T -c user.email=t@example.test commit -qm A --allow-empty",
);

await runtime.call("project.add", { path: "app" });
const { id: workspace } = await runtime.call("workspace.create", {
  project: "app",
  name: "feature",
  branch: "feature",
});
await runtime.call("notebook.write", { workspace, text: "# Notes\n\nIt's naïve 😀", revision: 0 });
await runtime.call("layout.write", { workspace, layout: "{}" });
await runtime.call("terminal.create", { workspace, name: "build", command: ["cat"] });
await runtime.call("agent.preset.save", { name: "plain", definition: { kind: "terminal", command: ["cat"] } });
await runtime.call("agent.terminal", { workspace, name: "plain", preset: "plain" });
await runtime.call("agent.policy.set", { workspace, access: "edits" });
await runtime.call("agent.create", { workspace, name: "helper", command: [await installScriptedAgent(world.host)] });
await runtime.call("agent.prompt", { agent: "helper", text: "say Stored reply;image" });
await waitFor("the turn to end", async () => {
  const { items } = await runtime.call("agent.timeline", { agent: "helper" });
  return items.some(({ body }) => body.kind === "end");
});
await backUp(runtime, { file: `${stem}.backup`, overwrite: true });
await runtime[Symbol.asyncDispose]();

const stopAndPrint = "cd .local/share/vibex-remote/machines/* && current/vibex-server stop >&2 && base64 vibex.db";
const copy = join(world.client.home, "copy.db");
await writeFile(copy, await world.account.exec(stopAndPrint), "base64");
const database = new Sqlite(copy);
await writeFile(`${stem}.sql`, dump(database));
database.close();
console.log(`Wrote ${stem}.sql and ${stem}.backup`);

function dump(source: Database): string {
  const column = (query: string) => source.prepare<[], string>(query).pluck().all();
  const rows = column("SELECT name FROM sqlite_schema WHERE type = 'table'").flatMap((table) => {
    const values = column(`SELECT 'quote("' || name || '")' FROM pragma_table_info('${table}')`).join(" || ', ' || ");
    const lines = column(`SELECT ${values} FROM ${table}`).map((row) => `INSERT INTO ${table} VALUES (${row});`);
    assert(lines.length > 0, `Nothing above puts a row in the table ${table}.`);
    return lines;
  });
  return [
    "-- Written by test/upkeep/store-format.ts. The private key is that of a test host that no longer exists.",
    `PRAGMA user_version = ${SCHEMA_VERSION};`,
    "PRAGMA foreign_keys = OFF;",
    ...column("SELECT sql || ';' FROM sqlite_schema WHERE sql IS NOT NULL"),
    ...rows,
    "",
  ].join("\n");
}
