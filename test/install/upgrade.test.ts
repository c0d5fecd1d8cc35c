import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { readProcess } from "#node-common/processes/process-table.ts";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import { archiveName } from "#protocol/installation/manifest.ts";
import { localScriptedAgent } from "#test/agents/scripted-agent.ts";
import { createClient } from "#test/support/client.ts";
import { isRunning } from "#test/support/processes.ts";
import { makeBundle } from "./bundles.ts";
import { expectWorkingTerminal, failureOf, startCounter, terminalNamed } from "./checks.ts";
import { localHost } from "./local-host.ts";

function withDatabase<Result>(path: string, use: (database: Database.Database) => Result): Result {
  const database = new Database(path, { fileMustExist: true });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

test("a counter runs through an upgrade, failed upgrades, a rollback, a restart and a killed server", async () => {
  await using client = await createClient();
  const host = localHost(client);
  const counter = await startCounter(client, "local");
  const { serverId, pids } = await client.json(["status", "local"]);
  const expectRunning = async (version: string) => {
    await counter.expectUnbroken();
    const status = await client.json(["status", "local"]);
    expect(status).toMatchObject({ version, serverId, keeperVersionDir: status.versionDir });
    expect(status.keepers).toContainEqual(expect.objectContaining({ pid: pids.keeper, isAnswering: true }));
  };

  await host.install("9.0.0");
  await expectRunning("9.0.0");

  const ruinous = await makeBundle(client.home, "9.1.0", "ruins-data");
  expect(await failureOf(client, ["upgrade", "local", "--bundle", ruinous])).toMatchObject({
    code: "upgrade_failed",
    detail: expect.stringContaining("The migration went wrong."),
  });
  await expectRunning("9.0.0");

  const deaf = await makeBundle(client.home, "9.1.1", "cannot-listen");
  expect(await failureOf(client, ["upgrade", "local", "--bundle", deaf])).toMatchObject({ code: "upgrade_failed" });
  expect(existsSync(join(client.home, "client-tried"))).toBe(true);
  await expectRunning("9.0.0");

  const { generation } = await client.json(["status", "local"]);
  const broken = await makeBundle(client.home, "9.2.0", "cannot-start");
  expect(await failureOf(client, ["upgrade", "local", "--bundle", broken])).toMatchObject({
    code: "upgrade_failed",
    detail: expect.stringContaining("This build is broken."),
  });
  expect(await client.json(["status", "local"])).toMatchObject({ generation });
  expect(await host.versions()).toEqual([CLIENT_VERSION, "9.0.0"]);

  await client.output(["term", "new", "local", "made-since", "--", "cat"]);
  await client.output(["rollback", "local"]);
  await expectRunning(CLIENT_VERSION);
  expect(await terminalNamed(client, "local", "made-since")).toMatchObject({ state: "running" });

  const restarted = await client.json(["restart", "local"]);
  await expectRunning(CLIENT_VERSION);
  process.kill(restarted.pids.server, "SIGKILL");
  await expectRunning(CLIENT_VERSION);
  expect(
    withDatabase(await host.state("vibex.db"), (data) => data.prepare("SELECT * FROM devices").all()),
  ).toHaveLength(1);
});

test("connecting upgrades an older host unless it is pinned, and never downgrades a newer one", async () => {
  await using client = await createClient();
  const host = localHost(client);
  const connectedVersion = async () => (await client.json(["connect", "local"])).version;
  await host.install("0.0.1");
  expect(await failureOf(client, ["rollback", "local"])).toMatchObject({ code: "no_previous_version" });
  await client.output(["pin", "local"]);
  expect(await connectedVersion()).toBe("0.0.1");
  await client.output(["unpin", "local"]);
  expect(await connectedVersion()).toBe(CLIENT_VERSION);

  await client.output(["rollback", "local"]);
  expect(await connectedVersion()).toBe("0.0.1");

  await host.install("9.0.0");
  expect(existsSync(await host.state("pin"))).toBe(false);
  expect(await connectedVersion()).toBe("9.0.0");
  await client.output(["stop", "local", "--yes"]);
  expect(await connectedVersion()).toBe("9.0.0");
  expect(await failureOf(client, ["upgrade", "local", "--yes"])).toMatchObject({ code: "downgrade_refused" });
  expect(await client.json(["upgrade", "local", "--force"])).toMatchObject({ version: CLIENT_VERSION });
});

test("a command outlives the upgrade on connecting and a killed server, with every byte", async () => {
  await using client = await createClient();
  const host = localHost(client);
  await host.install("0.0.1");
  await client.output(["pin", "local"]);
  const command = client.spawn(["exec", "local", "--", "sh", "-c", "echo started; cat; exit 7"]);
  await once(command.stdout, "data");
  await client.output(["unpin", "local"]);
  const lines = Array.from({ length: 300_000 }, (_, index) => `${index}\n`).join("");

  command.stdin.write(lines);
  const { version, pids, keepers } = await client.json(["connect", "local"]);
  expect(version).toBe(CLIENT_VERSION);
  expect(keepers).toContainEqual(expect.objectContaining({ version: "0.0.1", work: ['command "sh"'] }));
  command.stdin.write(lines);
  process.kill(pids.server, "SIGKILL");
  command.stdin.end("finished");
  const { exitCode, stdout } = await command;
  expect({ exitCode, isWhole: stdout === `started\n${lines}${lines}finished` }).toEqual({ exitCode: 7, isWhole: true });
  await expect.poll(host.daemons).toEqual(["keeper", "serve"]);
});

test("new work runs on the new build, and an old keeper is listed until its work has moved", async () => {
  await using client = await createClient();
  const host = localHost(client);
  for (const name of ["restarted", "closed"]) await client.output(["term", "new", "local", name, "--", "cat"]);
  await client.output(["agent", "new", "local", "--name", "old", "--", localScriptedAgent]);
  const old = (await client.json(["status", "local"])).pids.keeper;
  const current = (await host.install("9.0.0")).pids.keeper;
  await client.output(["term", "new", "local", "later", "--", "cat"]);
  await client.output(["agent", "new", "local", "--name", "new", "--", localScriptedAgent]);
  const parents = async () => {
    const all = [...(await client.json(["term", "list", "local"])), ...(await client.json(["agent", "list", "local"]))];
    return Object.fromEntries(all.map(({ name, pid }) => [name, readProcess(pid)?.parent]));
  };
  expect(await parents()).toEqual({ restarted: old, closed: old, old, later: current, new: current });
  const text = await client.output(["status", "local"]);
  expect(text).toMatch(new RegExp(`version ${CLIENT_VERSION} \\(process ${old}\\).*\\n(  Running: .*\\n){3}$`));
  expect(text).toMatch(/^Running: terminal "later"/m);

  await client.output(["term", "restart", "local", "restarted", "--yes"]);
  await client.output(["term", "kill", "local", "closed", "--yes"]);
  await client.output(["agent", "close", "local", "old"]);
  await client.output(["agent", "resume", "local", "old"]);
  await expect.poll(() => isRunning(old)).toBe(false);
  expect(await parents()).toEqual({ restarted: current, old: current, later: current, new: current });
  expect((await client.json(["status", "local"])).keepers).toMatchObject([{ pid: current }]);
});

test("when the upgrade on connecting cannot be made, the user is told and works on the old version", async () => {
  await using client = await createClient();
  const { pids } = await localHost(client).install("0.0.1");
  const cache = join(client.home, "not-a-folder");
  await writeFile(cache, "");
  const { stdout, stderr } = await client.run(["--json", "connect", "local"], { env: { VIBEX_CACHE: cache } });
  expect(stderr).toContain("The host stays on 0.0.1");
  expect(JSON.parse(stdout)).toMatchObject({ version: "0.0.1", pids: { server: pids.server } });
});

test("a rollback to a version that cannot read the data asks first, and keeps a copy", async () => {
  await using client = await createClient();
  const host = localHost(client);
  await client.output(["connect", "local"]);
  await using lost = await createClient({ HOME: client.home });
  await lost.output(["connect", "local"]);
  const { pids } = await host.install("9.0.0");
  await lost.output(["device", "revoke", "local", (await lost.json(["connect", "local"])).deviceId, "--yes"]);
  await client.output(["term", "new", "local", "made-since", "--", "cat"]);
  withDatabase(await host.state("vibex.db"), (data) =>
    data.exec("CREATE TABLE novelty AS SELECT 'precious' AS value; PRAGMA user_version = 999"),
  );

  expect(await failureOf(client, ["rollback", "local"])).toMatchObject({ code: "answer_needed" });
  expect(await failureOf(client, ["upgrade", "local", "--force"])).toMatchObject({ code: "data_too_new" });
  expect(await isRunning(pids.server)).toBe(true);

  expect(await client.json(["rollback", "local", "--yes"])).toMatchObject({ version: CLIENT_VERSION });
  expect(await terminalNamed(client, "local", "made-since")).toMatchObject({ state: "running" });
  expect(await failureOf(lost, ["connect", "local"])).toMatchObject({ code: "device_revoked" });
  const copy = await host.state("kept", ...(await readdir(await host.state("kept"))));
  expect(withDatabase(copy, (data) => data.prepare("SELECT value FROM novelty").pluck().get())).toBe("precious");
});

test("a damaged, incomplete or foreign bundle is refused before the server is touched", async () => {
  await using client = await createClient();
  const { pids } = await client.json(["connect", "local"]);
  const folder = await makeBundle(client.home, "9.0.0");
  const manifest = JSON.parse(await readFile(join(folder, "manifest.json"), "utf8"));
  const app = join(folder, archiveName(manifest.layers.find((layer) => layer.name === "app")));
  const expectRefusal = async (words: string) =>
    expect(await failureOf(client, ["upgrade", "local", "--bundle", folder])).toMatchObject({
      code: "bundle_invalid",
      message: expect.stringContaining(words),
    });

  await writeFile(app, (await readFile(app)).subarray(0, 1000));
  await expectRefusal("checksum");
  await rm(app);
  await expectRefusal("missing");
  await writeFile(join(folder, "manifest.json"), JSON.stringify({ ...manifest, platform: "darwin-arm64" }));
  await expectRefusal("darwin-arm64");
  expect(await client.json(["status", "local"])).toMatchObject({
    version: CLIENT_VERSION,
    pids: { server: pids.server },
  });
  expect(await localHost(client).versions()).toEqual([CLIENT_VERSION]);
});

test("of six versions, only the current, the previous and the keeper's stay", async () => {
  await using client = await createClient();
  const host = localHost(client);
  await host.install("1.0.0");
  await host.install("2.0.0");
  await client.output(["stop", "local", "--yes"]);
  await client.output(["term", "new", "local", "work", "--", "cat"]);
  for (const version of ["3.0.0", "4.0.0", "5.0.0", "6.0.0"]) await host.install(version);
  expect(await host.versions()).toEqual(["2.0.0", "5.0.0", "6.0.0"]);
  expect(await host.list("layers")).toHaveLength(5);
  expect(await host.list("staging")).toEqual([]);
  await expectWorkingTerminal(client, "local");
});

test("uninstalling asks, ends the work, keeps the data unless told, and leaves what is not its own", async () => {
  await using client = await createClient();
  const host = localHost(client);
  await client.output(["term", "new", "local", "work", "--", "cat"]);
  const { serverId, pids } = await client.json(["status", "local"]);
  process.kill(pids.server, "SIGKILL");
  const refusal = await failureOf(client, ["uninstall", "local"]);
  expect(refusal.code).toBe("answer_needed");
  expect(JSON.stringify(refusal)).toMatch(/This ends:.*work/);

  await client.output(["uninstall", "local", "--yes"]);
  await expect.poll(host.daemons).toEqual([]);
  expect((await host.list(".")).toSorted()).toEqual(["layout", "machines"]);
  expect(await client.json(["connect", "local"])).toMatchObject({ serverId });

  const worktree = await host.state("worktrees", "feature");
  await mkdir(worktree, { recursive: true });
  await writeFile(join(worktree, "draft.txt"), "unsaved");
  // A server that cannot start is no reason to leave its keeper behind.
  await client.output(["term", "new", "local", "more", "--", "cat"]);
  process.kill((await client.json(["status", "local"])).pids.server, "SIGKILL");
  await expect.poll(host.daemons).toEqual(["keeper"]);
  await rm(await host.state("vibex.db-wal"));
  await writeFile(await host.state("vibex.db"), "not a database, but long enough to be taken for one".repeat(9));
  await client.output(["uninstall", "local", "--purge", "--yes"]);
  expect(await readdir(await host.state())).toEqual(["worktrees"]);
  await expect.poll(host.daemons).toEqual([]);
  expect(await readFile(join(worktree, "draft.txt"), "utf8")).toBe("unsaved");

  await rm(await host.state("worktrees"), { recursive: true });
  await client.output(["uninstall", "local", "--purge", "--yes"]);
  expect(existsSync(host.root)).toBe(false);
  expect(await client.json(["uninstall", "local", "--purge"])).toEqual({ removed: false });
});
