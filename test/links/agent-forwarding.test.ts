import { expect, test } from "vitest";
import { createClient } from "#test/support/client.ts";
import { waitFor } from "#test/support/wait.ts";
import { sshWorld } from "#test/support/world.ts";
import { makeKey, startAgent } from "./test-agent.ts";

test("a terminal keeps the agent over reconnects, a server crash and another client's visit", async () => {
  await using world = await sshWorld();
  const { client, alias, host, account } = world;
  const socketIn = ["exec", alias, "--", "sh", "-c", 'echo "$SSH_AUTH_SOCK"'];
  await using agent = await startAgent(client.home, await makeKey(client.home, "first-key"));
  await client.addConfig(`Host ${alias}\n  IdentityAgent ${agent.socket}`);
  expect(await client.output(socketIn)).toBe("\n");

  await client.addConfig("  ForwardAgent yes");
  const socket = (await client.output(socketIn)).trim();
  const onHost = (line: string) => account.tryExec(`SSH_AUTH_SOCK='${socket}' ${line}`);
  const untilListed = (key: string) => waitFor(key, async () => (await onHost("ssh-add -l")).stdout.includes(key));
  const terminal = client.terminal(["shell", alias], { cols: 200, rows: 50 });
  let checks = 0;
  const expectFirstKey = async () => {
    await untilListed("first-key");
    terminal.type(`ssh-add -L >key.pub && ssh-add -T key.pub && echo "signed ${++checks} $(cut -d' ' -f3 key.pub)"\r`);
    await terminal.waitForText(`signed ${checks} first-key`);
  };
  await terminal.waitForText("$");
  await expectFirstKey();
  expect((await onHost("ssh-add -D")).exitCode).toBe(1);

  const logins = host.proxy.connections;
  host.proxy.cut();
  await waitFor("a reconnect", () => host.proxy.connections > logins);
  await expectFirstKey();
  await account.exec(`kill -9 ${(await client.json(["status", alias])).pids.server}`);
  await expectFirstKey();

  await using visitor = await createClient();
  await using visitorsAgent = await startAgent(visitor.home, await makeKey(visitor.home, "second-key"));
  await visitor.addHost(alias, host, { account, options: { ForwardAgent: visitorsAgent.socket } });
  expect(await visitor.output(["exec", alias, "--", "ssh-add", "-l"])).toContain("second-key");
  await expectFirstKey();

  terminal.type("\r~.");
  await terminal.exited;
  expect(await onHost("ssh-add -l")).toMatchObject({ exitCode: 1, stdout: "" });
  await client.addHost("plain", host, { account });
  expect(await client.output(socketIn.with(1, "plain"))).toBe("\n");
});
