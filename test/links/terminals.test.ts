import { readdir, readFile } from "node:fs/promises";
import { execa } from "execa";
import { expect, test } from "vitest";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import type { TestTerminal } from "#test/support/terminal.ts";
import { waitFor } from "#test/support/wait.ts";
import { sshWorld } from "#test/support/world.ts";
import { transports } from "./person.ts";
import { makeKey } from "./test-agent.ts";

const sshdConfig = `KbdInteractiveAuthentication yes
TrustedUserCAKeys /etc/ssh/user-authorities
Banner /etc/ssh/banner
Match User two-factor-*
  AuthenticationMethods publickey,keyboard-interactive`;
const files = { "/etc/ssh/banner": "Authorized use only\n" };
const host = shared(() => startHost({ sshdConfig, files }));

async function expectWorking(terminal: TestTerminal, word: string): Promise<void> {
  await terminal.waitForText(/:~\$/);
  terminal.type(`echo ${word}-$((6 * 7))\r`);
  await terminal.waitForText(`${word}-42`);
}

test.each(transports)(
  "over %s, one login with two factors installs, and a reconnect asks nothing",
  async (transport) => {
    const account = { name: `two-factor-${transport}`, password: "hunter 2" };
    await using world = await sshWorld({ host: host(), account, trust: false });
    world.client.env.TMPDIR = world.client.home;
    const logins = host().proxy.connections;
    const terminal = world.client.terminal(["--transport", transport, "shell", world.alias], { cols: 120 });
    await terminal.waitForText(/SHA256:.*Trust it/s);
    terminal.type("yes\r");
    await terminal.waitForText("Authorized use only");
    await terminal.waitForText("Password:");
    terminal.type(`${account.password}\r`);
    await expectWorking(terminal, "first");
    expect(host().proxy.connections).toBe(logins + 1);
    expect(terminal.raw).not.toContain(account.password);

    host().proxy.cut();
    await expectWorking(terminal, "second");

    // With the password changed, the client fails once and then waits for the user.
    await host().exec(`echo ${account.name}:changed | chpasswd`);
    const shown = terminal.raw.length;
    host().proxy.cut();
    const failures = async () => (await host().log()).split(`Authentication failure for ${account.name} `).length - 1;
    await waitFor("the old password to be refused", async () => (await failures()) > 0);
    await waitFor("a new question", () => terminal.raw.includes("Password:", shown));
    terminal.type("changed\r");
    await waitFor("the terminal to come back", () => terminal.raw.includes("second-42", shown));
    await expectWorking(terminal, "third");
    expect(await failures()).toBe(1);
  },
);

test("a certificate behind a jump host ends in a terminal, with no flag", async () => {
  const options = { Port: 22, ProxyJump: "gate", StrictHostKeyChecking: "accept-new" };
  await using world = await sshWorld({ host: host(), authorize: false, options });
  const { client, account } = world;
  client.env.TMPDIR = client.home;
  await client.addHost("gate", host(), { account: await host().addAccount() });
  const authority = await makeKey(client.home, "authority");
  await host().writeFile("/etc/ssh/user-authorities", await readFile(`${authority}.pub`));
  await execa("ssh-keygen", ["-q", "-s", authority, "-I", "test", "-n", account.name, `${client.keyFile}.pub`]);
  await expectWorking(client.terminal(["shell", world.alias]), "jumped");
});

test("with no terminal, a new host key and a refused login are errors after one connection each", async () => {
  await using world = await sshWorld({ host: host(), trust: false, authorize: false, options: { BatchMode: "yes" } });
  const attempt = async () => {
    const before = host().proxy.connections;
    const { exitCode, stderr } = await world.client.run(["--yes", "--json", "connect", world.alias]);
    return { exitCode, stderr, connections: host().proxy.connections - before };
  };
  expect(await attempt()).toEqual({
    exitCode: 1,
    stderr: expect.stringContaining("host_key_untrusted"),
    connections: 1,
  });
  await world.client.addConfig("  StrictHostKeyChecking accept-new");
  expect(await attempt()).toEqual({ exitCode: 1, stderr: expect.stringContaining("login_refused"), connections: 1 });
});

test("Ctrl-C during a login through the system's ssh leaves no process and no file", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias } = world;
  const temporary = async () => (await readdir(client.home)).filter((name) => name.startsWith("vibex-"));
  const before = host().proxy.connections;
  host().proxy.stall();
  const terminal = client.terminal(["--transport", "ssh", "connect", alias], { env: { TMPDIR: client.home } });
  await waitFor("the connection", () => host().proxy.connections > before);
  expect(await temporary()).not.toEqual([]);
  terminal.type("\x03");
  await terminal.exited;
  expect(await temporary()).toEqual([]);
});
