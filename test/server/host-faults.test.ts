import { expect, test } from "vitest";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { failureOf, terminalNamed } from "../install/checks.ts";
import { startHost } from "../support/host.ts";
import { shared } from "../support/shared.ts";
import { sshWorld } from "../support/world.ts";

const host = shared(() => startHost());

test("a stopped keeper is named, all else goes on without it, and it can come back or be ended", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const vibex = (command, ...rest) => client.output([...command.split(" "), alias, ...rest]);
  const agent = await installScriptedAgent(host());
  await account.exec("git init -q project && echo text >project/file");
  await vibex("project add", `${account.home}/project`);
  await vibex("workspace new", "project", "work");
  await vibex("term new", "held", "--", "cat");
  await vibex("agent new", "--name", "held", "--", agent);
  const { pid } = await terminalNamed(client, alias, "held");
  const stopped = (await client.json(["status", alias])).pids.keeper;
  const named = new RegExp(`keeper .*process ${stopped}.* is not answering`);
  await account.exec(`kill -STOP ${stopped}`);

  for (const _ of ["before a restart", "after it"]) {
    expect(await vibex("status")).toMatch(named);
    expect(await client.run(["doctor", alias])).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(named) });
    expect(await failureOf(client, ["term", "send", alias, "held", "refused"])).toMatchObject({
      code: "keeper_unresponsive",
    });
    expect(await failureOf(client, ["agent", "prompt", alias, "held", "say no"])).toMatchObject({
      code: "keeper_unresponsive",
    });
    expect(await terminalNamed(client, alias, "held")).toMatchObject({ state: "running", pid });
    expect(await vibex("file read", "project/file")).toBe("text\n");
    expect(await vibex("git status", "work")).toContain("file");
    expect(await vibex("exec", "--", "echo", "new work")).toBe("new work\n");
    await vibex("restart");
  }
  await vibex("term new", "later", "--", "cat");

  await account.exec(`kill -CONT ${stopped}`);
  await expect.poll(() => vibex("status")).not.toMatch(named);
  await vibex("term send", "held", "back");
  await expect.poll(() => vibex("term read", "held")).toBe("back\nback\n");
  expect(await vibex("agent prompt", "held", "say still here")).toContain("still here");

  // Stopped again and again, it is as deaf to SIGCONT as one that spins.
  await host().exec(`(while kill -STOP ${stopped}; do :; done) >/dev/null 2>&1 &`);
  await expect.poll(() => vibex("status")).toMatch(named);
  await vibex("stop", "--yes");
  await expect
    .poll(() => account.exec(`ps -o comm= -u ${account.uid} | grep -E 'vibex|cat|node|Main' || true`))
    .toBe("");
});

test("at a low limit of open files, what cannot start says why, and what runs goes on", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const agent = await installScriptedAgent(host());
  await account.exec("sed -i '1i ulimit -n 64' .bashrc");
  await client.output(["term", "new", alias, "bystander", "--", "cat"]);
  let refusal;
  for (let count = 0; count < 30 && !refusal; count++) {
    const { exitCode, stdout, stderr } = await client.run(["--json", "agent", "new", alias, "--", agent]);
    if (exitCode !== 0) refusal = stdout + stderr;
  }
  expect(refusal).toContain("host_limit");
  for (const command of [
    ["exec", alias, "--", "true"],
    ["term", "new", alias, "more"],
    ["term", "read", alias, "bystander"],
  ]) {
    expect((await client.run(["--json", ...command])).stderr).not.toContain("internal");
  }
  for (const { name } of await client.json(["agent", "list", alias]))
    await client.output(["agent", "close", alias, name]);
  await client.output(["term", "send", alias, "bystander", "alive"]);
  await expect.poll(() => client.output(["term", "read", alias, "bystander"])).toBe("alive\nalive\n");
});

test("with a read-only home, commands say so, and running work is there again once it is writable", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const { pid } = await client.json(["term", "new", alias, "first", "--", "cat"]);
  const { pids } = await client.json(["status", alias]);
  await account.exec("chmod -R a-w ~");
  const refusal = { code: "data_read_only", message: expect.stringContaining(account.home) };
  expect(await failureOf(client, ["term", "new", alias, "second"])).toMatchObject(refusal);
  await account.exec(`kill -KILL ${pids.server}`);
  expect(await failureOf(client, ["term", "new", alias, "second"])).toMatchObject(refusal);
  await account.exec("chmod -R u+w ~");
  expect(await terminalNamed(client, alias, "first")).toMatchObject({ state: "running", pid });
});
