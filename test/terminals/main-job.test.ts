import { expect, test } from "vitest";
import { startHost } from "../support/host.ts";
import { runtimeOf } from "../support/runtime.ts";
import { shared } from "../support/shared.ts";
import { sshWorld } from "../support/world.ts";
import { COUNTER, countedSoFar, expectUnbroken, waitForMore } from "./counter.ts";

const host = shared(() => startHost());

test("one command takes a bare host to a shell that outlives cuts, stalls, the server and the client", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const { proxy } = host();
  expect(await client.json(["status", alias])).toMatchObject({ state: "not-installed", version: null });
  expect((await account.tryExec("ls .local/share/vibex-remote")).exitCode).not.toBe(0);

  const terminal = client.terminal(["shell", alias]);
  await terminal.waitForText("$");
  terminal.type(`clear; ${COUNTER}\r`);
  await waitForMore(terminal);
  const [{ pid }] = await client.json(["term", "list", alias]);
  const before = await client.json(["status", alias]);

  proxy.cut();
  await waitForMore(terminal);

  proxy.stall();
  await terminal.waitForText("reconnecting");
  proxy.cut();
  proxy.restore();
  await waitForMore(terminal);

  await account.exec(`kill -9 ${before.pids.server}`);
  await expect.poll(async () => (await client.json(["status", alias])).generation).toBe(before.generation + 1);
  await waitForMore(terminal);
  expect(await client.json(["status", alias])).toMatchObject({
    serverId: before.serverId,
    pids: { keeper: before.pids.keeper },
  });

  terminal.type("\r~.");
  expect(await terminal.exited).toMatchObject({ exitCode: 0 });
  expectUnbroken(countedSoFar(terminal));
  expect(terminal.text({ scrollback: true })).not.toContain("reconnecting");

  const uploaded = proxy.bytes.up;
  const again = client.terminal(["shell", alias]);
  await waitForMore(again, countedSoFar(terminal).length);
  expectUnbroken(countedSoFar(again));
  expect(proxy.bytes.up - uploaded).toBeLessThan(20_000);
  expect(await client.json(["term", "list", alias])).toMatchObject([{ name: "main", state: "running", pid }]);
});

test("keys typed through cuts arrive exactly once", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  await client.output(["term", "new", alias, "sink", "--", "sh", "-c", "stty -echo; echo ready; exec cat >typed"]);
  const terminal = client.terminal(["shell", alias, "sink"]);
  await terminal.waitForText("ready");
  host().proxy.shape({ roundTripMs: 20 });
  const lines = Array.from({ length: 300 }, (_, index) => `line ${index}`);
  for (let from = 0; from < lines.length; from += 60) {
    const cut = host().proxy.cutAfter(300, "up");
    for (const line of lines.slice(from, from + 60)) terminal.type(`${line}\r`);
    await cut;
    await expect.poll(() => account.exec("cat typed")).toContain(lines[from + 59]);
  }
  expect((await account.exec("cat typed")).split("\n")).toEqual(lines);
});

test("a restart of the host makes a terminal stale, and it starts again in its last folder", async () => {
  await using world = await sshWorld();
  const { client, alias } = world;
  const terminal = client.terminal(["shell", alias]);
  await terminal.waitForText("$");
  terminal.type("mkdir 'my project' && cd 'my project'\r");
  const cwd = `${world.account.home}/my project`;
  await expect.poll(() => client.json(["term", "list", alias])).toMatchObject([{ cwd }]);

  await world.host.restart();
  expect((await terminal.exited).exitCode).toBe(1);
  expect(terminal.text()).toContain("terminal_stale");
  expect(await client.json(["term", "list", alias])).toMatchObject([{ name: "main", state: "stale", pid: null, cwd }]);
  expect((await client.run(["term", "send", alias, "main", "ls"])).stderr).toContain("terminal_stale");
  expect((await client.run(["shell", alias])).stderr).toContain(`vibex term restart ${alias} main`);

  await client.output(["term", "restart", alias, "main"]);
  await client.output(["term", "send", alias, "main", "pwd"]);
  await expect.poll(() => client.output(["term", "read", alias, "main"])).toContain(`${cwd}\n`);
});

test("a stopped server is shown as unreachable, never as exited, and no second one is started", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const terminal = client.terminal(["shell", alias]);
  await terminal.waitForText("$");
  const { pids, generation } = await client.json(["status", alias]);
  await account.exec(`kill -STOP ${pids.server}`);
  await terminal.waitForText("reconnecting");
  terminal.type("echo back-$((6*7))\r");
  await account.exec(`kill -CONT ${pids.server}`);
  await terminal.waitForText("back-42");
  expect(await client.json(["status", alias])).toMatchObject({ pids, generation });
});

test("other commands use the login of a connected one, and carry on when it goes", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const lender = client.terminal(["shell", alias, "lender"]);
  await lender.waitForText("$");
  const logins = host().proxy.connections;
  const borrower = client.terminal(["shell", alias, "borrower"]);
  const command = client.spawn(["exec", alias, "--", "sh", "-c", "echo before; touch started; read line; echo $line"]);
  await borrower.waitForText("$");
  await expect.poll(() => account.exec("ls")).toContain("started");
  expect(await client.json(["status", alias])).toMatchObject({ state: "running" });
  expect(host().proxy.connections).toBe(logins);

  lender.pty.kill("SIGKILL");
  await lender.exited;
  borrower.type("echo alone-$((6*7))\r");
  command.stdin.end("after\n");
  await borrower.waitForText("alone-42");
  expect(await command).toMatchObject({ exitCode: 0, stdout: "before\nafter\n", stderr: "" });
});

test("a code pairs this device anew while another of its processes is connected", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias } = world;
  await client.terminal(["shell", alias]).waitForText("$");
  const { code } = await client.json(["device", "pair", alias]);
  expect(await client.json(["connect", alias, "--code", code])).toMatchObject({ permission: "read-only" });
});

test("connecting and dropping fifty times, some at once, leaves one server and one keeper", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const { pids } = await client.json(["connect", alias]);
  const descriptors = () => account.exec(`ls /proc/${pids.server}/fd | wc -l`).then(Number);
  const before = await descriptors();
  for (let round = 0; round < 10; round++) {
    const runtimes = Array.from({ length: 5 }, () => runtimeOf(world));
    await Promise.all(runtimes.map((runtime) => runtime.ready()));
    if (round % 2) host().proxy.cut();
    await Promise.all(runtimes.map((runtime) => runtime[Symbol.asyncDispose]()));
  }
  const processes = () => account.exec(`ps -o pid=,args= -u ${account.uid} | awk '/main[.]js/ { print $1 }'`);
  await expect.poll(processes).toBe(`${pids.server}\n${pids.keeper}`);
  await expect.poll(descriptors).toBeLessThanOrEqual(before);
});

test("two users of one host each have their own server, which the other cannot reach", async () => {
  await using first = await sshWorld({ host: host() });
  await using second = await sshWorld({ host: host() });
  const [one, two] = await Promise.all([first, second].map(({ client, alias }) => client.json(["connect", alias])));
  expect(one.serverId).not.toBe(two.serverId);
  await host().exec(`chmod 755 ${first.account.home}`);
  expect((await second.account.tryExec(["ls", one.socket])).stderr).toContain("Permission denied");
  expect(await first.client.output(["exec", first.alias, "--", "id", "-un"])).toBe(`${first.account.name}\n`);
});

test("a terminal has the environment of a plain login, and nothing of the server's", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  await account.exec("sed -i '1i export NODE_OPTIONS=--no-such-option' .bashrc");
  const environments = [];
  for (const terminal of [
    client.terminal(["shell", alias]),
    client.terminalOf("ssh", ["-F", client.configFile, alias]),
  ]) {
    await terminal.waitForText("$");
    terminal.type("env >env.txt; echo saved-$((6*7))\r");
    await terminal.waitForText("saved-42");
    environments.push((await account.exec("cat env.txt")).split("\n"));
  }
  const [ours, plain] = environments;
  const namesOnlyIn = (one, other) =>
    one
      .filter((line) => !other.includes(line))
      .map((line) => line.split("=")[0])
      .toSorted();
  expect(ours).toContain("NODE_OPTIONS=--no-such-option");
  expect(namesOnlyIn(ours, plain)).toEqual(["COLORTERM", "LANG", "SSH_CLIENT", "SSH_CONNECTION"]);
  expect(namesOnlyIn(plain, ours)).toEqual(["SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY"]);
});

test("exec passes arguments, bytes and the exit code exactly, also through cuts", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias } = world;
  const words = ["a b", "$HOME", "'\"`", "", "-n", "*", "é\n漢"];
  const script = 'printf "[%s]" "$@"; echo warning >&2; exit 7';
  expect(await client.run(["exec", alias, "--", "sh", "-c", script, "sh", ...words])).toMatchObject({
    exitCode: 7,
    stdout: words.map((word) => `[${word}]`).join(""),
    stderr: "warning\n",
  });
  expect(await client.run(["exec", alias, "--", "no-such-program"])).toMatchObject({ exitCode: 127, stdout: "" });
  expect((await client.run(["exec", alias, "--", "sh", "-c", "kill -TERM $$"])).exitCode).toBe(143);

  const input = Array.from({ length: 1_500_000 }, (_, index) => `${index}\n`).join("");
  const copy = client.run(["exec", alias, "--", "cat"], { input });
  await host().proxy.cutAfter(2_000_000, "up");
  await host().proxy.cutAfter(2_000_000, "down");
  const { stdout, exitCode, stderr } = await copy;
  expect({ same: stdout === input, exitCode, stderr }).toEqual({ same: true, exitCode: 0, stderr: "" });
});

test("exec has real pipes, and its command ends with its reader or its keeper", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const named = ["exec", alias, "--", "sh", "-ec", "cat /dev/stdin >/dev/stdout; echo b >/dev/stderr"];
  expect(await client.run(named, { input: "a" })).toMatchObject({ exitCode: 0, stdout: "a", stderr: "b\n" });
  expect((await client.run(["exec", alias, "--", "./.bashrc"])).exitCode).toBe(126);

  const running = () => account.exec(`ps -o args= -u ${account.uid} | grep -c '^sh -c .*tic[k]' || true`);
  const start = async (script) => {
    const command = client.spawn(["exec", alias, "--", "sh", "-c", script]);
    await expect.poll(running).toBe("1");
    return { command };
  };
  const { command: unread } = await start("while sleep 0.05; do echo tick; done");
  unread.stdout.destroy();
  expect((await unread).exitCode).toBe(141);
  await expect.poll(running).toBe("0");

  const { command: orphan } = await start("sleep 1000; echo tick");
  await account.exec(`kill -9 ${(await client.json(["status", alias])).pids.keeper}`);
  expect(await orphan).toMatchObject({ exitCode: 255, stderr: expect.stringContaining("command_lost") });
  await expect.poll(running).toBe("0");

  await using runtime = runtimeOf(world);
  const { generation } = (await runtime.ready()).status;
  const request = { id: "slept", command: ["sh", "-c", "sleep 1000; echo tick"] };
  const first = await runtime.attach("exec", request);
  await expect.poll(running).toBe("1");
  first.close();
  await expect.poll(running).toBe("0");
  const resumed = await runtime.attach("exec", { ...request, resume: generation });
  await expect(Array.fromAsync(resumed)).rejects.toMatchObject({ code: "command_lost" });
});

test("a terminal outlives the deletion of the sockets, and a new notice is shown on a reconnect", async () => {
  await using world = await sshWorld();
  const { client, alias, account } = world;
  const terminal = client.terminal(["shell", alias]);
  await terminal.waitForText("$");
  const { socket, pids } = await client.json(["status", alias]);
  await account.exec(`rm "$(dirname ${socket})"/*.sock`);
  await expect.poll(() => account.exec(`test -e /proc/${pids.server} || echo gone`)).toBe("gone");
  await world.host.writeFile("/etc/banner", "Approve this login first\n");
  await world.host.configureSshd("Banner /etc/banner");
  world.host.proxy.cut();
  terminal.type("echo back-$((6*7))\r");
  expect(await terminal.waitForText("back-42", { scrollback: true })).toContain("Approve this login first");
  expect((await client.json(["status", alias])).pids.keeper).toBe(pids.keeper);
});

test("Ctrl-C stops a flood on a slow link, a cut in it does no harm, and its last lines are exact", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias } = world;
  const terminal = client.terminal(["shell", alias]);
  await terminal.waitForText("$");
  host().proxy.shape({ roundTripMs: 40, bytesPerSecond: 500_000 });
  terminal.type("yes flood\r");
  const download = client.spawn(["exec", alias, "--", "head", "-c", "100000000", "/dev/urandom"]);
  await host().proxy.cutAfter(700_000, "down");
  terminal.type("\x03");
  await terminal.waitForText(/\$$/);
  terminal.type("seq 1 1000000; echo done-$((6*7))\r");
  const tail = Array.from({ length: 10_000 }, (_, index) => 990_001 + index).join("\n");
  await terminal.waitForText(`${tail}\ndone-42`, { scrollback: true });
  // At this rate the download needs minutes, so none of the above waited for it.
  expect(download.nodeChildProcess.exitCode).toBeNull();
});

test("stop says what it will end, and without a terminal wants --yes", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias, account } = world;
  const terminal = client.terminal(["shell", alias]);
  await terminal.waitForText("$");
  const refused = await client.run(["stop", alias]);
  expect(refused.exitCode).toBe(1);
  expect(refused.stderr).toMatch(/answer_needed[^]*terminal "main"[^]*--yes/);
  await client.output(["stop", alias, "--yes"]);
  await terminal.waitForText("server_stopped");
  expect(await client.json(["status", alias])).toMatchObject({ state: "stopped", pids: { server: null } });
  expect(await account.exec(`ps -o args= -u ${account.uid}`)).not.toMatch(/main\.js|bash -l/);
  expect(await client.output(["logs", alias])).toContain('"msg":"stopping"');
});
