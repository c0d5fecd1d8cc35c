import { chmod, mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createClient } from "#test/support/client.ts";
import { startHost } from "#test/support/host.ts";
import { makeBundle } from "./bundles.ts";
import { INSTALL_DIR, terminalNamed } from "./checks.ts";

test("machines with one home share programs and nothing else, and a renamed one keeps its data", async () => {
  await using stack = new AsyncDisposableStack();
  const homes = stack.use(await mkdtempDisposable(join(tmpdir(), "vx-homes-")));
  await chmod(homes.path, 0o755);
  const client = stack.use(await createClient());
  const addNode = async (hostname: string) => {
    const host = stack.use(await startHost({ hostname, mounts: [{ source: homes.path, target: "/home" }] }));
    const account = await host.addAccount({ name: "user", uid: 2000 });
    await client.addHost(hostname, host, { account });
    return { host, account };
  };
  const one = await addNode("one");
  const two = await addNode("two");
  // The files belong to the containers' user, whom the one running the tests may not overrule.
  stack.defer(async () => {
    await one.host.exec("rm -rf /home/user");
  });

  const [first, second] = await Promise.all(["one", "two"].map((alias) => client.json(["connect", alias])));
  expect(first.serverId).not.toBe(second.serverId);
  expect(await one.account.exec(`ls ${INSTALL_DIR}/versions | wc -l`)).toBe("1");
  await client.output(["term", "new", "two", "work"]);
  expect(await client.json(["term", "list", "one"])).toEqual([]);

  for (const version of ["8.0.0", "9.0.0"]) {
    await client.output(["upgrade", "one", "--bundle", await makeBundle(client.home, version)]);
  }
  await client.output(["uninstall", "one", "--purge", "--yes"]);
  expect(await one.account.exec(`ls -d ~/${INSTALL_DIR}/versions/*`)).toBe(second.versionDir);
  expect(await terminalNamed(client, "two", "work")).toMatchObject({ state: "running" });

  const renamed = '#!/bin/sh\nif [ "$1" = -n ]; then echo renamed; else exec /bin/uname "$@"; fi\n';
  await two.host.writeFile("/usr/local/bin/uname", renamed, { mode: 0o755 });
  await two.host.restart();
  expect(await client.json(["connect", "two"])).toMatchObject({ serverId: second.serverId });
  await client.output(["stop", "two", "--yes"]);
});
