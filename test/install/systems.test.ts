import { expect, test } from "vitest";
import { sshWorld } from "#test/support/world.ts";
import { makeBundle } from "./bundles.ts";
import { expectWorkingTerminal, startCounter, terminalNamed } from "./checks.ts";

test.each([
  { image: "debian11", compat: true },
  { image: "debian12", compat: false },
  { image: "debian13", compat: false },
  { image: "busybox", compat: true },
] as const)("on $image, a terminal outlives the link, the server and an upgrade", async ({ image, compat }) => {
  await using world = await sshWorld({ host: { image } });
  const { host, account, client, alias } = world;
  const installed = await client.json(["connect", alias]);
  expect((await account.tryExec(["test", "-L", `${installed.versionDir}/compat`])).exitCode === 0).toBe(compat);
  await expectWorkingTerminal(client, alias);
  const counter = await startCounter(client, alias);

  host.proxy.cut();
  await counter.expectUnbroken();
  await account.exec(`kill -KILL ${installed.pids.server}`);
  await counter.expectUnbroken();

  const bundle = await makeBundle(client.home, "9.0.0");
  const before = host.proxy.bytes.up;
  expect(await client.json(["upgrade", alias, "--bundle", bundle])).toMatchObject({ version: "9.0.0" });
  expect(host.proxy.bytes.up - before).toBeLessThan(1_000_000);
  await counter.expectUnbroken();

  await host.restart();
  expect(await terminalNamed(client, alias, "counter")).toMatchObject({ state: "stale" });
});
