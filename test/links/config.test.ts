import { once } from "node:events";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { startHost } from "#test/support/host.ts";
import { closedPort } from "#test/support/proxy.ts";
import { shared } from "#test/support/shared.ts";
import { sshWorld } from "#test/support/world.ts";
import { logIn, Person, run, transports, whoAmI } from "./person.ts";

const sshdConfig = "AcceptEnv COLOUR\nMatch User one-session\n  MaxSessions 1";
const host = shared(() => startHost({ sshdConfig }));

function withEnv(name: string, value: string): Disposable {
  vi.stubEnv(name, value);
  return { [Symbol.dispose]: () => void vi.unstubAllEnvs() };
}

describe.each(transports)("over %s", (transport) => {
  test("follows Match and Include in a config saved with CRLF, tabs, equals signs and a quoted path", async () => {
    await using world = await sshWorld({ host: host() });
    const { client, account } = world;
    const folder = join(client.home, "my keys");
    await mkdir(join(client.home, "conf.d"));
    await mkdir(folder);
    await rename(client.keyFile, join(folder, "key"));
    await rename(client.knownHostsFile, join(folder, "known hosts"));
    const lines = [
      "hOsT included",
      "\tHOSTNAME=127.0.0.1",
      `\tport = ${host().port}`,
      `\tUser\t${account.name}`,
      `\tIdentityFile "${folder}/key"`,
      `\tUserKnownHostsFile "${folder}/known hosts" ${folder}/absent`,
    ];
    await writeFile(join(client.home, "conf.d", "work"), `${lines.join("\r\n")}\r\n`);
    await client.addConfig(`Match all\r\nInclude ${client.home}/conf.d/*\r`);
    expect(await whoAmI({ client, alias: "included" }, { transport })).toEqual({ kind: transport, user: account.name });
  });

  test("sends SendEnv and SetEnv, and ignores a variable that the host refuses", async () => {
    using _ = withEnv("LC_PAPER", "a4");
    const options = { SendEnv: "LC_* PATH", SetEnv: 'COLOUR="sea green" REFUSED=1' };
    await using world = await sshWorld({ host: host(), options });
    await using link = await logIn(world, { transport });
    expect(await run(link, 'echo "$LC_PAPER/$COLOUR/$REFUSED"')).toBe("a4/sea green/");
  });

  test("runs its own shell whatever the config asks for, and says so", async () => {
    const options = { RemoteCommand: "tmux new", RequestTTY: "force", SessionType: "none", StdinNull: "yes" };
    await using world = await sshWorld({ host: host(), options });
    const prompter = new Person();
    await using link = await logIn(world, { transport, prompter });
    expect(await run(link, "tty")).toBe("not a tty");
    expect(prompter.notices).toEqual([expect.stringContaining("RemoteCommand")]);
  });
});

describe("the choice of link", () => {
  test("is the built-in one under a distribution's stock settings", async () => {
    const options = { SendEnv: "LANG LC_*", HashKnownHosts: "yes", GSSAPIAuthentication: "yes", ConnectTimeout: 60 };
    await using world = await sshWorld({ host: host(), options });
    expect(await whoAmI(world)).toMatchObject({ kind: "ssh2" });
  });

  test.each([
    ["Compression", "yes"],
    ["RekeyLimit", "1G"],
    ["KexAlgorithms", "sntrup761x25519-sha512@openssh.com,curve25519-sha256"],
  ])("is the system's when %s is %s", async (name, value) => {
    await using world = await sshWorld({ host: host(), options: { [name]: value } });
    expect(await whoAmI(world)).toMatchObject({ kind: "ssh" });
    await expect(logIn(world, { transport: "ssh2" })).rejects.toMatchObject({ code: "transport_unfit" });
  });

  test("opens a LocalForward, as ssh would", async () => {
    const port = await closedPort();
    await using world = await sshWorld({ host: host(), options: { LocalForward: `127.0.0.1:${port} 127.0.0.1:22` } });
    await using _link = await logIn(world);
    await world.client.addHost("through", host(), { account: world.account, options: { Port: port } });
    const through = { client: world.client, alias: "through" };
    await expect.poll(() => whoAmI(through, { prompter: new Person(true) })).toMatchObject({ kind: "ssh2" });
  });

  test("uses a ControlMaster that is logged in already", async () => {
    await using world = await sshWorld({ host: host() });
    const { client, alias } = world;
    await client.addConfig(`Host ${alias}\n  ControlMaster auto\n  ControlPath ${client.home}/master`);
    const master = client.terminalOf("ssh", ["-F", client.configFile, alias]);
    await master.waitForText("$");
    const logins = host().proxy.connections;
    expect(await whoAmI(world, { reconnecting: true })).toEqual({ kind: "ssh", user: world.account.name });
    expect(host().proxy.connections).toBe(logins);
  });

  test("logs in by itself, questions included, when that ControlMaster has no session left", async () => {
    const account = { name: "one-session", password: "pass" };
    await using world = await sshWorld({ host: host(), account, authorize: false });
    const { client, alias } = world;
    await client.addConfig(`Host ${alias}\n  ControlMaster auto\n  ControlPath ${client.home}/master`);
    const master = client.terminalOf("ssh", ["-F", client.configFile, alias]);
    await master.waitForText("password:");
    master.type("pass\r");
    await master.waitForText("$");
    const prompter = new Person("pass");
    expect(await whoAmI(world, { prompter })).toEqual({ kind: "ssh", user: account.name });
    expect(prompter.notices.join()).toContain("Session open refused");
    expect(prompter.notices.join()).not.toContain("debug");
  });

  test("starts a ControlMaster that outlives the link under ControlPersist, and so does its jump host", async () => {
    const options = { Port: 22, ProxyJump: "gate", StrictHostKeyChecking: "accept-new" };
    await using world = await sshWorld({ host: host(), account: { password: "pass" }, authorize: false, options });
    const { client, alias } = world;
    await client.addHost("gate", host(), { account: await host().addAccount() });
    await client.addConfig(
      `Host ${alias}\n  ControlMaster auto\n  ControlPath ${client.home}/master\n  ControlPersist 10m`,
    );
    try {
      const first = await logIn(world, { prompter: new Person("pass") });
      const shell = await first.shell();
      shell.stdin.write("echo up\n");
      await once(shell.stdout, "data");
      await first[Symbol.asyncDispose]();
      expect(await whoAmI(world)).toMatchObject({ user: world.account.name });
    } finally {
      await execa("ssh", ["-F", client.configFile, "-O", "exit", alias], { reject: false });
    }
  });
});

test("names the line of a config that ssh rejects", async () => {
  await using world = await sshWorld({ host: host(), options: { Prot: 22 } });
  const detail = expect.stringMatching(/line 7: Bad configuration option: prot/);
  await expect(logIn(world)).rejects.toMatchObject({ code: "ssh_config_invalid", retryable: false, detail });
});

describe("on a client with no ssh", () => {
  test("logs in from Host blocks, and saves a new key", async () => {
    await using world = await sshWorld({ host: host(), trust: false });
    using _ = withEnv("PATH", world.client.home);
    expect(await whoAmI(world, { prompter: new Person(true) })).toEqual({ kind: "ssh2", user: world.account.name });
    expect(await readFile(world.client.knownHostsFile, "utf8")).toContain(`[127.0.0.1]:${host().port} ssh-ed25519 `);
  });

  test("never bypasses a proxy", async () => {
    await using world = await sshWorld({ host: host(), options: { ProxyCommand: "false" } });
    using _ = withEnv("PATH", world.client.home);
    const message = expect.stringContaining("proxycommand");
    await expect(logIn(world)).rejects.toMatchObject({ code: "ssh_missing", message });
  });
});
