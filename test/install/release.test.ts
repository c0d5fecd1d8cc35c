import { once } from "node:events";
import { expect, test } from "vitest";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { startHost } from "../support/host.ts";
import { releasedCli } from "../support/release.ts";
import { shared } from "../support/shared.ts";
import { sshWorld } from "../support/world.ts";
import { startCounter } from "./checks.ts";

const host = shared(() => startHost());

/** A host that the real 0.1.0 has set up. The user has that client and this one, with one store between them. */
async function releasedWorld() {
  const cliFile = await releasedCli("0.1.0");
  const world = await sshWorld({ host: host() });
  const { client, alias } = world;
  const released = client.withCli(cliFile);
  const commandsOf =
    (cli) =>
    (command, ...rest) =>
      cli.json([...command.split(" "), alias, ...rest]);
  const [old, vibex] = [commandsOf(released), commandsOf(client)];
  expect(await old("connect")).toMatchObject({ version: "0.1.0" });
  const work = async (list) =>
    [...(await list("term list")), ...(await list("agent list"))].map(({ name, state, pid }) => ({ name, state, pid }));
  const keeperOf = async (name) => {
    const { pid } = (await work(vibex)).find((each) => each.name === name);
    return world.account.exec(`ps -o args= -p $(ps -o ppid= -p ${pid})`);
  };
  return { ...world, released, old, vibex, work, keeperOf, agent: await installScriptedAgent(host()) };
}

test("0.1.0's running work and data outlive an upgrade, a restore of its backup, a rollback and a second upgrade", async () => {
  await using world = await releasedWorld();
  const { client, released, alias, account, old, vibex, work, keeperOf, agent } = world;
  const log = (name, cli = client) => cli.output(["agent", "log", alias, name]);
  const stateOf = async (name) => (await work(old)).find((each) => each.name === name).state;
  await account.exec("git init -q project");
  await old("project add", `${account.home}/project`);
  await old("workspace new", "project", "work");
  await released.output(["backup", alias, "released.backup"]);
  const counter = await startCounter(released, alias);
  for (const name of ["busy", "asking"]) await old("agent new", "--name", name, "--", agent);
  await old("agent prompt", "busy", "say first half,; wait go-on; say second half", "--detach");
  await old("agent prompt", "asking", "run echo approved-$((6*7))", "--detach");
  await expect.poll(() => stateOf("asking")).toBe("waiting");
  const before = await work(old);
  expect(before.map(({ state }) => state)).toEqual(["running", "working", "waiting"]);

  const upgraded = await vibex("connect");
  expect(upgraded.version).toBe(CLIENT_VERSION);
  expect(upgraded.keepers).toContainEqual(expect.objectContaining({ version: "0.1.0", isOtherBuild: true }));
  await counter.expectUnbroken();
  expect(await work(vibex)).toEqual(before);
  expect(await client.output(["status", alias])).toMatch(/version 0\.1\.0.*\n(  Running: .*\n){3}$/);

  await vibex("agent new", "--name", "new", "--", agent);
  await old("term new", "by-the-old-client", "--", "cat");
  for (const name of ["new", "by-the-old-client"]) expect(await keeperOf(name)).toContain(`/${CLIENT_VERSION}-`);
  expect(await keeperOf("busy")).toContain("/0.1.0-");
  expect(await released.output(["exec", alias, "--", "echo", "works"])).toBe("works\n");
  await vibex("agent prompt", "new", "run echo also-$((6*7))", "--detach");
  await expect.poll(() => stateOf("new")).toBe("waiting");
  const all = await work(vibex);

  await vibex("workspace rename", "work", "renamed");
  await vibex("restore", "released.backup", "--yes");
  expect(await vibex("workspace list")).toContainEqual(expect.objectContaining({ name: "work" }));
  expect(await work(vibex)).toEqual(expect.arrayContaining(all));

  expect(await vibex("rollback")).toMatchObject({ version: "0.1.0" });
  await counter.expectUnbroken();
  expect(await work(old)).toEqual(expect.arrayContaining(all));
  const viewer = released.terminal(["shell", alias, "by-the-old-client"]);
  await old("term send", "by-the-old-client", "sent");
  await viewer.waitForText("sent\nsent");
  await old("agent approve", "new");
  await expect.poll(() => log("new", released)).toContain("also-42");
  await old("term new", "after-the-rollback", "--", "cat");
  expect(await keeperOf("after-the-rollback")).toContain("/0.1.0-");

  expect(await vibex("upgrade")).toMatchObject({ version: CLIENT_VERSION });
  await counter.expectUnbroken();
  await account.exec("touch go-on");
  await vibex("agent approve", "asking");
  await expect.poll(() => log("asking")).toContain("approved-42");
  await expect.poll(() => log("busy")).toContain("first half,second half");

  await vibex("rollback");
  await old("stop", "--yes");
  await expect.poll(() => account.exec(`ps -o comm= -u ${account.uid} | grep vibex-keeper || true`)).toBe("");
});

test("0.1.0's server ends its commands when it stops, so the upgrade on connecting waits for them", async () => {
  await using world = await releasedWorld();
  const { client, released, alias, vibex } = world;
  const command = released.spawn(["exec", alias, "--", "sh", "-c", "echo started; exec cat"]);
  await once(command.stdout, "data");
  const { stdout, stderr } = await client.run(["--json", "connect", alias]);
  expect(stderr).toContain("stays on 0.1.0 while a `vibex exec` runs");
  expect(JSON.parse(stdout)).toMatchObject({ version: "0.1.0" });
  command.stdin.end("finished");
  expect(await command).toMatchObject({ exitCode: 0, stdout: "started\nfinished" });
  await expect
    .poll(() => vibex("connect"))
    .toMatchObject({ version: CLIENT_VERSION, keepers: [{ isOtherBuild: false }] });
});

test("a stopped keeper of 0.1.0 is named after the upgrade, and its work is there when it goes on", async () => {
  await using world = await releasedWorld();
  const { account, old, vibex, work } = world;
  await old("term new", "held", "--", "cat");
  const before = await work(old);
  const { pids } = await old("status");
  await account.exec(`kill -STOP ${pids.keeper}`);
  const silent = { pid: pids.keeper, version: "0.1.0", isAnswering: false };
  expect((await vibex("connect")).keepers).toContainEqual(expect.objectContaining(silent));
  expect(await work(vibex)).toEqual(before);
  await account.exec(`kill -CONT ${pids.keeper}`);
  await vibex("restart");
  await vibex("term send", "held", "back");
  await expect.poll(async () => (await vibex("term read", "held")).text).toBe("back\nback");
  await vibex("term kill", "held", "--yes");
  await expect.poll(async () => (await vibex("status")).keepers).toMatchObject([{ version: CLIENT_VERSION }]);
});
