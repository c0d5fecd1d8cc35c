import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { startHost } from "#test/support/host.ts";
import { closedPort } from "#test/support/proxy.ts";
import { shared } from "#test/support/shared.ts";
import { waitFor } from "#test/support/wait.ts";
import { sshWorld } from "#test/support/world.ts";
import { logIn, Person, transports, whoAmI } from "./person.ts";

const sshdConfig = "Match User no-forwarding\n  DisableForwarding yes\nMatch User no-sessions-*\n  MaxSessions 0";
const host = shared(() => startHost({ sshdConfig }));
const unreachable = { code: "host_unreachable", retryable: true };

describe.each(transports)("over %s", (transport) => {
  test("a closed port may be retried", async () => {
    await using world = await sshWorld({ host: host(), options: { Port: await closedPort() } });
    await expect(logIn(world, { transport })).rejects.toMatchObject(unreachable);
  });

  test("a name that does not resolve is retried only by a reconnect", async () => {
    // The resolver rejects an empty label by itself, and asks no server.
    await using world = await sshWorld({ host: host(), options: { HostName: "no..name" } });
    for (const reconnecting of [false, true]) {
      const refused = logIn(world, { transport, reconnecting });
      await expect(refused).rejects.toMatchObject({ code: "host_unknown", retryable: reconnecting });
    }
  });

  test("a silent host times out at ConnectTimeout, or when the caller aborts", async () => {
    await using world = await sshWorld({ host: host(), options: { ConnectTimeout: 1 } });
    host().proxy.stall();
    await expect(logIn(world, { transport })).rejects.toMatchObject(unreachable);

    await world.client.addHost("patient", host(), { account: world.account });
    const giveUp = new AbortController();
    const before = host().proxy.connections;
    const waiting = logIn({ ...world, alias: "patient" }, { transport, signal: giveUp.signal });
    await waitFor("the connection", () => host().proxy.connections > before);
    giveUp.abort();
    await expect(waiting).rejects.toMatchObject({ code: "cancelled" });
  });

  test("a reset at any point of the handshake may be retried", async () => {
    await using world = await sshWorld({ host: host() });
    for (const bytes of [1, 100, 1300]) {
      void host().proxy.cutAfter(bytes, "down");
      await expect(logIn(world, { transport })).rejects.toMatchObject(unreachable);
    }
  });

  test("a reset during an upload settles the write, the shell and the link", async () => {
    await using world = await sshWorld({ host: host() });
    await using link = await logIn(world, { transport });
    using shell = await link.shell();
    shell.stdin.write("echo ready; exec cat >/dev/null\n");
    await once(shell.stdout, "data");
    void host().proxy.cutAfter(1_000_000, "up");
    await new Promise((settled) => shell.stdin.write(randomBytes(8_000_000), settled));
    const lost = { code: "link_lost", retryable: true };
    expect(await shell.ended).toMatchObject({ failure: lost });
    expect(await link.closed).toMatchObject(lost);
    await expect(link.shell()).rejects.toMatchObject(lost);
  });

  test("a host that renews its keys again and again loses no byte", async () => {
    await using renewing = await startHost({ sshdConfig: "RekeyLimit 512K" });
    await using world = await sshWorld({ host: renewing });
    await using link = await logIn(world, { transport });
    using shell = await link.shell();
    shell.stdin.write("echo ready; exec cat\n");
    await once(shell.stdout, "data");
    const sent = randomBytes(3_000_000);
    shell.stdin.end(sent);
    expect((await buffer(shell.stdout)).equals(sent)).toBe(true);
  });

  test("a host that runs no command is not retried", async () => {
    await using world = await sshWorld({ host: host(), account: { name: `no-sessions-${transport}` } });
    await using link = await logIn(world, { transport });
    const failure = await link.shell().then(
      async (shell) => (await shell.ended).failure,
      (error: unknown) => error,
    );
    expect(failure).toMatchObject({ code: "session_refused", retryable: false });
  });

  test("a stalled link can be closed, and reset after that", async () => {
    await using world = await sshWorld({ host: host() });
    const link = await logIn(world, { transport });
    const shell = await link.shell();
    host().proxy.stall();
    await link[Symbol.asyncDispose]();
    host().proxy.cut();
    expect((await shell.ended).exitCode).toBeUndefined();
  });
});

test("ServerAliveInterval does not end an upload when its keepalive is queued behind the data", async () => {
  await using world = await sshWorld({ options: { ServerAliveInterval: 1, ServerAliveCountMax: 2 } });
  await using link = await logIn(world, { transport: "ssh2" });
  using shell = await link.shell();
  shell.stdin.write("echo ready; exec wc -c\n");
  await once(shell.stdout, "data");
  world.host.proxy.shape({ bytesPerSecond: 400_000 });
  shell.stdin.end(randomBytes(1_800_000));
  expect(String(await buffer(shell.stdout))).toBe("1800000\n");
});

describe("with a forward in the config whose port is taken", () => {
  const taken = () => ({ LocalForward: `127.0.0.1:${host().port} 127.0.0.1:22` });

  test("a reset may still be retried", async () => {
    await using world = await sshWorld({ host: host(), options: taken() });
    await using link = await logIn(world);
    using shell = await link.shell();
    shell.stdin.write("echo ready\n");
    await once(shell.stdout, "data");
    host().proxy.cut();
    expect(await link.closed).toMatchObject({ code: "link_lost", retryable: true });
  });

  test("ExitOnForwardFailure ends the link, which only a reconnect retries", async () => {
    await using world = await sshWorld({ host: host(), options: { ...taken(), ExitOnForwardFailure: "yes" } });
    for (const reconnecting of [false, true]) {
      await using link = await logIn(world, { reconnecting });
      expect(await link.closed).toMatchObject({ code: "ssh_failed", retryable: reconnecting });
    }
  });
});

describe("through jump hosts", () => {
  async function behindJumps(first: { name?: string; password?: string; authorize?: boolean; trust?: boolean }) {
    const world = await sshWorld({
      host: host(),
      options: { Port: 22, ProxyJump: "first,second", HostKeyAlias: "last" },
    });
    const { client, account } = world;
    const options = { HostKeyAlias: "gate", StrictHostKeyChecking: "accept-new" };
    await client.addHost("first", host(), {
      account: await host().addAccount(first),
      authorize: first.authorize,
      options,
    });
    await client.addHost("second", host(), { account, options: { Port: 22, StrictHostKeyChecking: "accept-new" } });
    return world;
  }

  test("each hop has its own login and key check, and a reconnect asks for nothing", async () => {
    await using world = await behindJumps({ password: "gate", authorize: false });
    // The jump host's ssh then reports its own login, to a host of the same name.
    await world.client.addConfig("Host first\n  LogLevel VERBOSE");
    const [prompter, secrets] = [new Person("gate", true), new Map<string, string>()];
    expect(await whoAmI(world, { prompter, secrets })).toEqual({ kind: "ssh", user: world.account.name });
    expect(prompter.hostKeys).toMatchObject([{ host: "last" }]);
    expect(await whoAmI(world, { secrets, reconnecting: true })).toMatchObject({ kind: "ssh" });
  });

  test("a failure names its hop", async () => {
    await using world = await behindJumps({ name: "stranger", authorize: false });
    await world.client.addConfig("Host first\n  PasswordAuthentication no");
    const message = "The login as stranger was refused by the jump host 127.0.0.1.";
    await expect(logIn(world)).rejects.toMatchObject({ code: "login_refused", message });
    host().proxy.refuse();
    await expect(logIn(world)).rejects.toMatchObject({ ...unreachable, message: expect.stringContaining("jump host") });
  });

  test("no password is kept where two hops have one name", async () => {
    const account = await host().addAccount({ password: "same name" });
    await using world = await sshWorld({ host: host() });
    const options = { StrictHostKeyChecking: "accept-new" };
    await world.client.addHost("gate", host(), { account, authorize: false, options });
    await world.client.addHost("inner", host(), {
      account,
      authorize: false,
      options: { ...options, Port: 22, ProxyJump: "gate" },
    });
    const [prompter, secrets] = [new Person("same name", "same name"), new Map()];
    expect(await whoAmI({ ...world, alias: "inner" }, { prompter, secrets })).toMatchObject({ user: account.name });
    expect([prompter.questions.length, secrets.size]).toEqual([2, 0]);
  });

  test("a jump host that forwards nothing is not retried", async () => {
    await using world = await behindJumps({ name: "no-forwarding" });
    await expect(logIn(world)).rejects.toMatchObject({ code: "proxy_failed", retryable: false });
  });

  test("a ProxyCommand that fails has its output shown, and is not bypassed", async () => {
    await using world = await sshWorld({
      host: host(),
      options: { ProxyCommand: "sh -c 'echo no ticket >&2; exit 1'" },
    });
    const before = host().proxy.connections;
    const detail = expect.stringContaining("no ticket");
    await expect(logIn(world)).rejects.toMatchObject({ code: "proxy_failed", retryable: false, detail });
    expect(host().proxy.connections).toBe(before);
  });
});
