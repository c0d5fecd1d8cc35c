import { mkdtempDisposableSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { openDatabase } from "#server-bundle/server/storage/database.ts";
import { MIGRATIONS, SCHEMA_VERSION } from "#server-bundle/server/storage/migrations.ts";
import { failureOf } from "../install/checks.ts";
import { shared } from "../support/shared.ts";
import { localServer } from "./local-server.ts";

const server = shared(localServer);
const formats = MIGRATIONS.map((_, index) => index + 1);
const stored = (format: number, extension: string) =>
  join(import.meta.dirname, "stored", `format-${format}.${extension}`);

function removeDatabase(path: string): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
}

function writeStored(path: string, format: number, more = ""): void {
  removeDatabase(path);
  new Sqlite(path)
    .exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${readFileSync(stored(format, "sql"), "utf8")} ${more}`)
    .close();
}

function structureOf(database) {
  const statements = database.prepare("SELECT sql FROM sqlite_schema ORDER BY name").pluck().all();
  database.close();
  return statements;
}

/** What store-format.ts put there. */
async function expectStoredWork(): Promise<void> {
  // The server has another identity now, which a connect learns.
  await server().client.output(["connect", "local"]);
  using session = await server().hello();
  const { call } = session;
  expect(await call("project.list", {})).toMatchObject([{ name: "app" }]);
  expect(await call("notebook.read", { workspace: "feature" })).toEqual({
    text: "# Notes\n\nIt's naïve 😀",
    revision: 1,
  });
  expect(await call("layout.read", { workspace: "feature" })).toEqual({ layout: "{}" });
  expect(await call("terminal.list", {})).toMatchObject([
    { name: "build", command: ["cat"], state: "stale" },
    { name: "plain" },
  ]);
  expect(await call("agent.list", {})).toMatchObject([{ name: "helper", access: "edits", state: "stale" }]);
  expect(await server().client.output(["agent", "log", "local", "helper"])).toContain("Stored reply");
  expect(await call("audit.list", {})).toContainEqual(expect.objectContaining({ action: "project.add" }));
}

describe.each(formats)("format %i", (format) => {
  // If this fails, a migration was edited in place of adding one. See store-format.ts.
  test("a stored database migrates to the very tables of a new one", () => {
    using folder = mkdtempDisposableSync(join(tmpdir(), "vx-"));
    const path = join(folder.path, "stored.db");
    writeStored(path, format);
    expect(structureOf(openDatabase(path))).toEqual(structureOf(openDatabase(":memory:")));
  });

  test("a server starts on a stored database, and has all that was in it", async () => {
    await server().stop();
    writeStored(server().database, format);
    await expectStoredWork();
  });

  test("a stored backup restores", async () => {
    await server().stop();
    removeDatabase(server().database);
    await server().client.output(["restore", "local", stored(format, "backup"), "--yes"]);
    await expectStoredWork();
  });
});

test("migrations run in order, and when one fails none of them has changed anything", () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "vx-"));
  const path = join(folder.path, "stored.db");
  writeStored(path, SCHEMA_VERSION);
  const before = readFileSync(path);
  const later = [...MIGRATIONS, "DELETE FROM notebooks; CREATE TABLE added (a)"];
  expect(() => openDatabase(path, [...later, "INSERT INTO absent VALUES (1)"])).toThrow("no such table");
  expect(readFileSync(path).equals(before)).toBe(true);

  const database = openDatabase(path, [...later, "INSERT INTO added VALUES (1)"]);
  expect(database.pragma("user_version", { simple: true })).toBe(SCHEMA_VERSION + 2);
  database.close();
});

function zeroTable(path: string, table: string): void {
  const database = new Sqlite(path);
  const page = Number(database.prepare("SELECT rootpage FROM sqlite_schema WHERE name = ?").pluck().get(table));
  database.close();
  writeFileSync(path, readFileSync(path).fill(0, (page - 1) * 4096, page * 4096));
}

test.each([
  ["newer", "data_too_new", (path) => writeStored(path, SCHEMA_VERSION, `PRAGMA user_version = ${SCHEMA_VERSION + 1}`)],
  ["no database", "data_damaged", (path) => writeFileSync(path, "Some other file.\n".repeat(1000))],
  ["cut short", "data_damaged", (path) => writeFileSync(path, readFileSync(path).subarray(0, 20_000))],
  ["damaged in one table", "data_damaged", (path) => zeroTable(path, "terminals")],
])("data that is %s is refused and left byte for byte", async (_, code, spoil) => {
  const { client, database } = server();
  await server().stop();
  writeStored(database, SCHEMA_VERSION);
  spoil(database);
  const before = readFileSync(database);
  try {
    expect(await failureOf(client, ["connect", "local"])).toMatchObject({ code });
    const { checks } = JSON.parse((await client.run(["--json", "doctor", "local"])).stdout);
    expect(checks).toContainEqual(expect.objectContaining({ name: "data", outcome: "failed", code }));
    expect(readFileSync(database).equals(before)).toBe(true);
  } finally {
    await server().stop();
    writeStored(database, SCHEMA_VERSION);
  }
});
