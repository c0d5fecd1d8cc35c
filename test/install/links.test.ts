import { expect, test } from "vitest";
import { createClient } from "#test/support/client.ts";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import { sshWorld } from "#test/support/world.ts";
import { makeBundle } from "./bundles.ts";
import { INSTALL_DIR, terminalNamed } from "./checks.ts";

const host = shared(() => startHost());

test("eight clients at once on a bare host leave one server and one keeper", async () => {
  await using stack = new AsyncDisposableStack();
  const { account, client, alias } = stack.use(await sshWorld({ host: host(), direct: true }));
  const clients = [client];
  while (clients.length < 8) {
    const other = stack.use(await createClient());
    await other.addHost(alias, host(), { account, direct: true });
    clients.push(other);
  }
  await Promise.all(clients.map((each, index) => each.output(["term", "new", alias, `t${index}`, "--", "cat"])));

  expect(await client.json(["term", "list", alias])).toHaveLength(8);
  expect(await client.json(["status", alias])).toMatchObject({ generation: 1 });
  await expect
    .poll(() => account.exec(`ps -u ${account.name} -o comm= | grep ^vibex | sort`))
    .toBe("vibex-keeper\nvibex-server");
  expect(await account.exec(`cd ${INSTALL_DIR} && ls -d layers/* versions/* | wc -l; ls staging`)).toBe("4");
});

test("an upload that is cut is not trusted, only missing layers are sent, and a very slow link will do", async () => {
  await using world = await sshWorld({ host: host() });
  const { account, client, alias } = world;
  const { proxy } = host();
  const cut = proxy.cutAfter(20_000_000, "up").then(() => proxy.refuse());
  expect((await client.run(["connect", alias])).exitCode).not.toBe(0);
  await cut;
  expect(await account.exec(`cd ${INSTALL_DIR} && find layers machines -name node -o -name current`)).toBe("");

  proxy.restore();
  const { versionDir } = await client.json(["connect", alias]);
  await client.output(["stop", alias, "--yes"]);
  await account.exec(`rm -r "$(readlink -f ${versionDir}/app)"`);
  const before = proxy.bytes.up;
  await client.output(["term", "new", alias, "work"]);
  expect(proxy.bytes.up - before).toBeLessThan(1_000_000);
  expect(await terminalNamed(client, alias, "work")).toMatchObject({ state: "running" });

  // A slow link that moves is not given up on, and the user sees what is being sent.
  proxy.shape({ roundTripMs: 1500, bytesPerSecond: 200_000 });
  const upgraded = await client.run(["upgrade", alias, "--bundle", await makeBundle(client.home, "9.0.0")]);
  expect(upgraded).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/Uploading: app \([\d.]+ kB\)/) });
});
