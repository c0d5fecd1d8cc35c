import { hash, randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { backUp } from "#orchestrator/backup/back-up.ts";
import { openBackup } from "#protocol/installation/backup.ts";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { expectWorkingTerminal, failureOf, INSTALL_DIR } from "../install/checks.ts";
import { startHost } from "../support/host.ts";
import { runtimeOf } from "../support/runtime.ts";
import { shared } from "../support/shared.ts";
import { type SshWorld, sshWorld } from "../support/world.ts";

const host = shared(() =>
  startHost({
    hostname: "planted-hostname",
    tmpfs: { "/small": "rw,exec,size=200m" },
    sshdConfig: [
      "Match User planted-user\n  AuthenticationMethods publickey,password",
      "Match User unforwarded\n  DisableForwarding yes\n  PasswordAuthentication no\n  MaxSessions 1",
    ].join("\n"),
  }),
);

/** The checks that are neither fine nor skipped. */
async function troubles({ client, alias }: SshWorld) {
  const { stdout, exitCode } = await client.run(["--json", "doctor", alias]);
  const { ok, checks } = JSON.parse(stdout);
  expect(exitCode).toBe(ok ? 0 : 1);
  const found = checks.filter(({ outcome }) => outcome === "warning" || outcome === "failed");
  for (const { next } of found) expect(next).toMatch(/\w/);
  return Object.fromEntries(found.map(({ name, outcome, code }) => [name, code ?? outcome]));
}

test("doctor finds the step that fails, and installs, starts and pairs nothing", async () => {
  await using world = await sshWorld({ host: host(), account: { name: "unforwarded" }, authorize: false });
  const { client, account, alias } = world;
  host().proxy.refuse();
  expect(Object.keys(await troubles(world))).toEqual(["login"]);
  host().proxy.restore();
  expect(await troubles(world)).toEqual({ login: "login_refused" });
  await host().authorize(account, await client.publicKey());
  expect(await troubles(world)).toEqual({ install: "warning" });
  expect((await account.tryExec(["test", "-e", ".local"])).exitCode).toBe(1);

  await client.output(["connect", alias]);
  const healthy = await client.output(["doctor", alias]);
  expect(healthy).toContain("through the bridge");
  expect(healthy).toMatch(/^(ok .*\n){14}$/);
  const stranger = await client.output(["doctor", alias], { env: { VIBEX_HOME: join(client.home, "other") } });
  expect(stranger).toMatch(/warning +pairing/);
  expect(await client.json(["device", "list", alias])).toHaveLength(1);

  await client.output(["stop", alias]);
  expect(await troubles(world)).toEqual({ server: "warning" });
  expect(await client.json(["status", alias])).toMatchObject({ state: "stopped" });
  await account.exec(`rm ${INSTALL_DIR}/machines/*/current/app/main.js`);
  expect(await troubles(world)).toEqual({ install: "install_damaged" });
});

describe("on a host with a small disk", () => {
  const world = shared(() => sshWorld({ host: host(), account: { home: "/small/home" } }));

  test("a backup that is cut starts again, and a restore that is cut changes nothing", async () => {
    const { client, alias } = world();
    const text = randomBytes(600_000).toString("base64");
    {
      await using runtime = runtimeOf(world());
      await runtime.call("notebook.write", { workspace: "home", text, revision: 0 });
      const file = join(client.home, "whole");
      await Promise.all([backUp(runtime, { file }), host().proxy.cutAfter(200_000, "down")]);
      await runtime.call("notebook.write", { workspace: "home", text: "later", revision: 1 });
    }
    const restore = ["restore", alias, "whole", "--yes"];
    const [failure] = await Promise.all([failureOf(client, restore), host().proxy.cutAfter(200_000, "up")]);
    expect(failure).toMatchObject({ code: "link_lost" });

    await using runtime = runtimeOf(world());
    expect(await runtime.call("notebook.read", { workspace: "home" })).toMatchObject({ text: "later" });
    await client.output(restore);
    expect((await runtime.call("notebook.read", { workspace: "home" })).text === text).toBe(true);
  });

  test("on a full disk changes fail clearly, nothing is lost, and a terminal is there to make room in", async () => {
    const { client, account, alias } = world();
    await using runtime = runtimeOf(world());
    const { revision } = await runtime.call("notebook.read", { workspace: "home" });
    await runtime.call("notebook.write", { workspace: "home", text: "before", revision });
    await client.output(["backup", alias, "good"]);
    const { pids } = await runtime.call("runtime.status", {});
    await account.tryExec("cat /dev/zero >filler");

    const large = { workspace: "home", text: "x".repeat(900_000), revision: revision + 1 };
    await expect(runtime.call("notebook.write", large)).rejects.toMatchObject({ code: "disk_full" });
    expect(await failureOf(client, ["backup", alias, "new"])).toMatchObject({ code: "disk_full" });
    expect(existsSync(join(client.home, "new"))).toBe(false);
    expect(await failureOf(client, ["restore", alias, "good", "--yes"])).toMatchObject({ code: "disk_full" });
    expect(await troubles(world())).toMatchObject({ disk: "disk_full" });
    await expectWorkingTerminal(client, alias);

    await account.exec(`kill -KILL ${pids.server}; cat /dev/zero >>filler || true`);
    await client.output(["term", "send", alias, "check", "rm filler"]);
    await expect.poll(async () => (await account.tryExec("test -e filler")).exitCode).toBe(1);
    expect(await runtime.call("notebook.read", { workspace: "home" })).toMatchObject({ text: "before" });
    expect(await runtime.call("notebook.write", large)).toEqual({ revision: revision + 2 });
  });
});

test("planted secrets are in no log, audit row, database, backup or report, and the report names nobody", async () => {
  const login = { name: "planted-user", password: "SECRET-password" };
  await using world = await sshWorld({ host: host(), account: login });
  const { client, account, alias } = world;
  await execa("ssh-keygen", ["-p", "-a", "1", "-P", "", "-N", "SECRET-passphrase", "-f", client.keyFile]);
  await account.writeFile(".bashrc", "export TOKEN=SECRET-environment; echo SECRET-startup >&2\n");
  client.env.TOKEN = "SECRET-client-environment";
  async function logIn(...args: string[]) {
    const terminal = client.terminal(args, { cols: 200 });
    await terminal.waitForText(/passphrase/i);
    terminal.type("SECRET-passphrase\r");
    await terminal.waitForText(/password/i);
    terminal.type(`${login.password}\r`);
    return terminal;
  }

  // The other commands use this one's login.
  const shell = await logIn("shell", alias);
  await shell.waitForText(/\$ $|\$$/m);
  shell.type("unset HISTFILE; echo SECRET-typed $TOKEN\r");
  await shell.waitForText("SECRET-typed SECRET-environment");
  await client.output(["term", "send", alias, "main", "echo SECRET-sent"]);
  await client.output(["exec", alias, "--", "sh", "-c", "cat; echo SECRET-argument"], { input: "SECRET-stdin" });
  const { code } = await client.json(["device", "pair", alias]);
  await client.output(["agent", "provider", "set", alias, "work", "--key"], { input: "SECRET-provider-key" });
  const preset = {
    command: [await installScriptedAgent(host())],
    provider: "work",
    env: { API_TOKEN: "SECRET-preset" },
  };
  await client.output(["agent", "preset", "set", alias, "mine", "--from", "-"], { input: JSON.stringify(preset) });
  const agent = await client.json(["agent", "new", alias, "mine"]);
  await client.output(["agent", "prompt", alias, agent.id, "spell API_TOKEN"]);
  // Nothing listens on this port of the test host.
  await failureOf(client, ["project", "clone", alias, "http://me:SECRET-url@127.0.0.1:9/app.git"]);
  await client.output(["backup", alias, "backup"]);
  const crash = `Error: ENOENT ${account.home}/SECRET-crash\n    at open (file://${account.home}/v/app/main.js:3:14)`;
  const readHost = (paths: string) => account.exec(`cd ${INSTALL_DIR}/machines/* && cat ${paths} | tr -cd ' -~\n'`);
  const logs = await readHost("logs/*");
  await account.exec(["sh", "-c", `cd ${INSTALL_DIR}/machines/*/logs && echo "$0" >>server.stderr`, crash]);
  await (await logIn("doctor", alias, "--bundle", "--out", "report.md")).waitForText("Wrote");

  const report = readFileSync(join(client.home, "report.md"), "utf8");
  const { gzipped } = openBackup(readFileSync(join(client.home, "backup")), (bytes) => hash("sha256", bytes));
  const places = {
    logs: [logs, "client connected"],
    database: [await readHost("vibex.db*"), "project.clone"],
    audit: [await client.output(["audit", alias]), "terminal.input"],
    backup: [gunzipSync(gzipped).toString("latin1"), "agent.prompt"],
    store: [(await execa("grep", ["-rh", "", client.vibexHome])).stdout, "launcher"],
    report: [report, "at open main.js:3:14"],
  };
  for (const [place, [text, proofOfReading]] of Object.entries(places)) {
    expect(text, place).toContain(proofOfReading);
    expect(text.match(new RegExp(`.{0,60}(SECRET|${code}).{0,60}`, "g")), place).toBeNull();
  }
  expect(report).toContain("| attach | ok |");
  for (const name of ["planted", alias, "127.0.0.1", "/home", client.home]) expect(report).not.toContain(name);
});
