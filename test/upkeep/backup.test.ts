import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { execa } from "execa";
import { expect, test } from "vitest";
import { backupHeader, openBackup } from "#protocol/installation/backup.ts";
import { localScriptedAgent } from "../agents/scripted-agent.ts";
import { failureOf } from "../install/checks.ts";
import { localHost } from "../install/local-host.ts";
import { createClient } from "../support/client.ts";
import { isRunning } from "../support/processes.ts";
import { shared } from "../support/shared.ts";
import { localServer } from "./local-server.ts";

const server = shared(localServer);
const sha256 = (bytes) => hash("sha256", bytes);
const inHome = (name: string) => join(server().client.home, name);

async function backUp(name: string): Promise<string> {
  return (await server().client.json(["backup", "local", name])).file;
}

/** Writes the home notebook if given a text, and gives what it then says. */
async function note(text?: string): Promise<string> {
  using session = await server().hello();
  const old = await session.call("notebook.read", { workspace: "home" });
  if (text !== undefined) await session.call("notebook.write", { workspace: "home", text, revision: old.revision });
  return text ?? old.text;
}

/** A backup with a right checksum around a database that has been changed. */
function altered(file: string, change: (path: string) => void): Buffer {
  const { summary, gzipped } = openBackup(readFileSync(file), sha256);
  writeFileSync(inHome("altered.db"), gunzipSync(gzipped));
  change(inHome("altered.db"));
  const content = Buffer.concat([Buffer.from(backupHeader(summary)), gzipSync(readFileSync(inHome("altered.db")))]);
  return Buffer.concat([content, Buffer.from(sha256(content))]);
}

test("a backup is private, says what it holds, lacks the server's key, and replaces no file unasked", async () => {
  const { client } = server();
  await note("first");
  expect(await client.output(["backup", "local", "one"])).toMatch(/In it: 0 projects, 1 workspace, 1 notebook,/);
  const made = readFileSync(inHome("one"));
  expect(statSync(inHome("one")).mode & 0o777).toBe(0o600);
  const database = gunzipSync(openBackup(made, sha256).gzipped);
  expect([database.includes("first"), database.includes("PRIVATE KEY")]).toEqual([true, false]);

  expect(await failureOf(client, ["backup", "local", "one"])).toMatchObject({ code: "output_exists" });
  expect(readFileSync(inHome("one"))).toEqual(made);
  await client.output(["backup", "local", "one", "--force"]);
  expect(readFileSync(inHome("one"))).not.toEqual(made);
  expect(readdirSync(server().stateDir).filter((name) => name.includes("scratch"))).toEqual([]);
});

test("a restore brings old data back, and leaves running work, revocations and the audit as they are", async () => {
  const { client } = server();
  const device = await server().pairDevice("full-control");
  using before = await server().hello();
  await note("old");
  await before.call("terminal.create", { name: "main", command: ["true"] });
  await before.call("agent.create", { name: "helper", command: [localScriptedAgent] });
  const file = await backUp("two");

  await note("new");
  await before.call("device.revoke", { device: device.id });
  await before.call("terminal.close", { terminal: "main" });
  const { pid } = await before.call("terminal.create", { name: "main", command: ["sh", "-c", "echo ready; exec cat"] });
  await client.output(["agent", "prompt", "local", "helper", "say Between"]);
  // Left attached, it would start the server again whenever a later test stops it.
  await using shell = client.terminal(["shell", "local", "main"]);
  await shell.waitForText("ready");

  expect(await failureOf(client, ["restore", "local", file])).toMatchObject({ code: "answer_needed" });
  expect(await note()).toBe("new");
  const { kept, serverId, warnings } = await client.json(["restore", "local", file, "--yes"]);
  expect({ serverId, warnings }).toEqual({ serverId: before.status.serverId, warnings: [] });
  expect(await note()).toBe("old");
  const replaced = new Sqlite(kept);
  expect(replaced.prepare("SELECT text FROM notebooks").pluck().all()).toEqual(["new"]);
  replaced.close();

  shell.type("still here\r");
  await shell.waitForText(/still here\nstill here/);
  expect(await client.json(["term", "list", "local"])).toMatchObject([{ name: "main", state: "running", pid }]);
  await client.output(["agent", "prompt", "local", "helper", "say After"]);
  expect(await client.output(["agent", "log", "local", "helper"])).toMatch(/^Between[\s\S]*^After/m);
  await expect(server().hello(device)).rejects.toMatchObject({ code: "device_revoked" });
  const actions = (await client.json(["audit", "local"])).map(({ action }) => action);
  expect(actions.filter((action) => /agent.create|revoke|restore/.test(action))).toEqual([
    "agent.create",
    "device.revoke",
    "backup.restore",
  ]);
});

test("a damaged backup is refused with its cause, and the server is not even restarted", async () => {
  const { client } = server();
  const file = await backUp("three");
  const good = readFileSync(file);
  const run = (sql: string) => altered(file, (path) => new Sqlite(path).exec(sql).close());
  const cases = [
    [Buffer.alloc(0), "not a Vibex Remote backup"],
    [good.subarray(0, -100), "cut short"],
    [good.with(500, good[500] ^ 1), "checksum"],
    [Buffer.from(good.toString("latin1").replaceAll("\n", "\r\n"), "latin1"), "line endings"],
    [Buffer.from("vibex-remote backup 2\n"), "format 2"],
    [run("PRAGMA user_version = 99"), "newer version"],
    [run("DROP TABLE layouts"), "not a server's"],
    [altered(file, (path) => writeFileSync(path, readFileSync(path).fill(7, 8192, 12_288))), "damaged"],
  ] as const;
  const { pids } = await client.json(["status", "local"]);
  for (const [content, cause] of cases) {
    writeFileSync(inHome("bad"), content);
    expect((await failureOf(client, ["restore", "local", "bad", "--yes"])).message).toContain(cause);
  }
  expect(await client.json(["status", "local"])).toMatchObject({ pids });
});

test("a restore mends a host whose database is damaged, under a running terminal, and keeps the damaged file", async () => {
  const { client, database } = server();
  const [limited, revoked] = [await server().pairDevice("read-only"), await server().pairDevice("full-control")];
  await client.output(["device", "revoke", "local", revoked.id]);
  await note("saved");
  await client.output(["term", "new", "local", "live", "--", "true"]);
  const file = await backUp("four");
  await client.output(["term", "kill", "local", "live"]);
  const { pid } = await client.json(["term", "new", "local", "live", "--", "cat"]);
  await server().stop();
  const damaged = readFileSync(database).fill(0, 0, 4096);
  writeFileSync(database, damaged);

  const { kept, warnings } = await client.json(["restore", "local", file, "--yes"]);
  expect(readFileSync(kept).equals(damaged)).toBe(true);
  expect(warnings).toEqual([expect.stringContaining("not carried over: identity, devices")]);
  expect(await client.json(["term", "list", "local"])).toContainEqual(expect.objectContaining({ name: "live", pid }));
  expect(await note()).toBe("saved");
  expect(await client.json(["connect", "local"], limited.as)).toMatchObject({ permission: "read-only" });
  expect(await failureOf(client, ["connect", "local"], revoked.as)).toMatchObject({ code: "device_revoked" });
});

test("`stop` on damaged data asks, ends the work, and leaves the file as it is", async () => {
  await using own = await localServer();
  const { client, database } = own;
  const { pid } = await client.json(["term", "new", "local", "live", "--", "cat"]);
  await own.stop();
  const damaged = readFileSync(database).fill(0, 0, 4096);
  writeFileSync(database, damaged);

  const question = await failureOf(client, ["stop", "local"]);
  expect(question).toMatchObject({ code: "answer_needed", message: expect.stringContaining("still run") });
  expect(await isRunning(pid)).toBe(true);
  expect(await client.json(["stop", "local", "--yes"])).toEqual({ stopped: true });
  await expect.poll(localHost(client).daemons).toEqual([]);
  expect(await isRunning(pid)).toBe(false);
  expect(await client.json(["stop", "local"])).toEqual({ stopped: false });
  expect(readFileSync(database).equals(damaged)).toBe(true);
});

test("a restore mends damaged data that an uninstall has kept", async () => {
  await note("kept safe");
  const file = await backUp("kept");
  await using own = await localServer();
  await own.client.output(["uninstall", "local", "--yes"]);
  writeFileSync(own.database, readFileSync(own.database).fill(0, 0, 4096));

  await own.client.output(["restore", "local", file, "--yes"]);
  await own.client.output(["connect", "local"]);
  using session = await own.hello();
  expect(await session.call("notebook.read", { workspace: "home" })).toMatchObject({ text: "kept safe" });
});

test("a restore onto a bare host installs a server with an identity of its own, and names the folders it lacks", async () => {
  const { client } = server();
  mkdirSync(inHome("app"));
  await execa("git", ["init", inHome("app")], { env: client.env, extendEnv: false });
  await client.output(["project", "add", "local", inHome("app")]);
  const agent = await client.json(["agent", "new", "local", "--", localScriptedAgent]);
  const file = await backUp("five");
  await execa("mv", [inHome("app"), inHome("moved")]);

  await using other = await createClient();
  const { serverId, warnings } = await other.json(["restore", "local", file, "--yes"]);
  expect(serverId).not.toBe((await client.json(["status", "local"])).serverId);
  expect(warnings).toEqual([expect.stringContaining(inHome("app"))]);
  expect(await other.json(["project", "list", "local"])).toMatchObject([{ name: "app" }]);
  // The two installations share an account, and the copy must leave the original's agent alone.
  expect(await other.json(["agent", "list", "local"])).toContainEqual(
    expect.objectContaining({ id: agent.id, state: "stale" }),
  );
  await other.output(["stop", "local", "--yes"]);
  expect(await client.output(["agent", "prompt", "local", agent.id, "say Alive"])).toContain("Alive");
  const devices = await other.json(["device", "list", "local"]);
  expect(devices.filter(({ permission, revokedAt }) => permission === "full-control" && !revokedAt)).toMatchObject([
    { isCaller: true },
  ]);
});
