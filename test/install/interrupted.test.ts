import { existsSync } from "node:fs";
import { mkdir, readFile, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { release } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import { type Client, createClient } from "#test/support/client.ts";
import { makeBundle } from "./bundles.ts";
import { expectWorkingTerminal, failureOf, startCounter } from "./checks.ts";
import { localHost } from "./local-host.ts";

/** An environment in which `tool` is replaced by a script. The script finds the real one in `$real`. */
async function replacing(client: Client, tool: string, script: string) {
  const folder = join(client.home, `replaced-${tool}`);
  const { stdout: real } = await execa("sh", ["-c", `command -v ${tool}`]);
  await mkdir(folder);
  await writeFile(join(folder, tool), `#!/bin/sh\nreal=${real}\n${script}\n`, { mode: 0o755 });
  return { env: { PATH: `${folder}${delimiter}${client.env.PATH}` } };
}

// The local link gives its shell a process group of its own, so `kill 0` is the whole installer and nothing else.
test.each([
  { step: "making its folders", tool: "mkdir", args: "*/layers*" },
  { step: "trying the folder", tool: "chmod", args: "*/try" },
  { step: "writing the version's folder", tool: "ln", args: "*node_modules" },
  { step: "moving that folder in", tool: "mv", args: "*versions/" },
  { step: "receiving a layer", tool: "head", args: "*", first: '"$real" -c 5000000' },
  { step: "listing a layer", tool: "find", args: "*-type*" },
  { step: "moving a layer in", tool: "mv", args: "*layers/" },
  { step: "between layers", tool: "mv", args: "*layers/", first: '"$real" "$@"' },
  { step: "starting the new version", tool: "mkdir", args: "*/machines/*" },
])("after the installer is killed while $step, the next connect succeeds", async ({ tool, args, first = ":" }) => {
  await using client = await createClient();
  const script = `case "$*" in ${args}) ${first}; true >~/killed; kill -KILL 0 ;; esac; exec "$real" "$@"`;
  const killed = await client.run(["connect", "local"], await replacing(client, tool, script));
  expect(killed.exitCode).not.toBe(0);
  expect(existsSync(join(client.home, "killed"))).toBe(true);

  expect(await client.json(["connect", "local"])).toMatchObject({ version: CLIENT_VERSION });
  expect(await localHost(client).list("staging")).toEqual([]);
});

test("after the upgrader is killed at each of its steps, the next connect finishes or undoes the upgrade", async () => {
  await using client = await createClient();
  const host = localHost(client);
  const counter = await startCounter(client, "local");
  const orders = join(client.home, "die-at-step");
  const outcomes = new Set<string>();
  let version = CLIENT_VERSION;

  for (let step = 1; ; step++) {
    const next = `9.${step}.0`;
    const bundle = await makeBundle(client.home, next, "dies-at-step");
    await writeFile(orders, String(step));
    const { stderr } = await client.run(["upgrade", "local", "--bundle", bundle]);
    const diedAt = await readFile(orders, "utf8");
    await rm(orders);

    const status = await client.json(["connect", "local"]);
    expect([version, next], diedAt).toContain(status.version);
    expect(existsSync(await host.state("trial.json")), diedAt).toBe(false);
    if (status.version === next) expect(await realpath(await host.state("previous")), diedAt).toContain(`/${version}-`);
    if (diedAt === String(step)) break;
    expect(stderr, diedAt).toContain("command_killed");
    outcomes.add(status.version === next ? "finished" : "undone");
    version = status.version;
  }
  expect([...outcomes]).toEqual(["undone", "finished"]);
  await counter.expectUnbroken();
  // The counter's keeper and the last build's. Those of the builds between held nothing, and have gone.
  await expect.poll(host.daemons).toEqual(["keeper", "keeper", "serve"]);
});

test("a layer that changes on the way is not installed", async () => {
  await using client = await createClient();
  const options = await replacing(client, "head", '"$real" "$@" | tr a b');
  expect(await failureOf(client, ["connect", "local"], options)).toMatchObject({ code: "upload_damaged" });
  expect(existsSync(localHost(client).root)).toBe(false);
});

test("where no server can run, the error says what the host is, and nothing is left", async () => {
  await using client = await createClient();
  const bundle = await makeBundle(client.home, "9.0.0", "cannot-start");
  expect(await failureOf(client, ["upgrade", "local", "--bundle", bundle])).toMatchObject({
    code: "runtime_unusable",
    message: expect.stringContaining(`kernel ${release()}`),
    detail: expect.stringContaining("This build is broken."),
  });
  expect(existsSync(localHost(client).root)).toBe(false);
});

test("a deleted or truncated file, and a lost launch script, are mended on connecting", async () => {
  await using client = await createClient();
  const { versionDir, serverId } = await client.json(["connect", "local"]);
  const damage = {
    "node_modules/bin/rg": (path: string) => rm(path),
    // Under a new inode: the kernel may not yet have let go of a program whose process has just ended.
    "runtime/bin/node": (path: string, whole: Buffer) =>
      rm(path).then(() => writeFile(path, whole.subarray(0, 1000), { mode: 0o755 })),
    "vibex-server": (path: string) => rm(path),
  };
  for (const [name, harm] of Object.entries(damage)) {
    const path = join(versionDir, name);
    const whole = await readFile(path);
    await client.output(["stop", "local", "--yes"]);
    await expect.poll(localHost(client).daemons).toEqual([]);
    await harm(path, whole);
    expect(await client.json(["connect", "local"]), name).toMatchObject({ serverId });
    expect((await readFile(path)).equals(whole), name).toBe(true);
  }
  await expectWorkingTerminal(client, "local");
});

test("a server that is not the current version is replaced, not reused", async () => {
  await using client = await createClient();
  const host = localHost(client);
  const newer = await host.install("9.0.0");
  await host.install("8.0.0", "--force");
  const current = await host.state("current");
  await rm(current);
  await symlink(newer.versionDir, current);
  const { stdout } = await execa(join(current, "vibex-server"), ["start", "--json"], {
    env: client.env,
    extendEnv: false,
  });
  expect(JSON.parse(stdout).status.version).toBe("9.0.0");
});

test("a lock that cannot be made is told from one that is held", async () => {
  await using client = await createClient();
  await client.output(["connect", "local"]);
  await client.output(["stop", "local", "--yes"]);
  const lock = await localHost(client).state("lifecycle.lock");
  await rm(lock);
  await mkdir(lock);
  expect(await failureOf(client, ["connect", "local"])).toMatchObject({ code: "lock_unavailable" });
  await rm(lock, { recursive: true });
});

test.each([
  { name: "versions", code: "install_dir_unusable" },
  { name: "layers/mine.txt", code: "install_dir_unusable" },
  { name: "layout", code: "layout_too_new" },
])("an install folder with a strange $name is refused and left alone", async ({ name, code }) => {
  await using client = await createClient();
  const host = localHost(client);
  await mkdir(dirname(join(host.root, name)), { recursive: true });
  await writeFile(join(host.root, name), "2\n");
  for (const command of ["connect", "logs", "stop"]) {
    expect(await failureOf(client, [command, "local"]), command).toMatchObject({ code });
  }
  expect(await host.list(".")).toHaveLength(1);
  expect(await readFile(join(host.root, name), "utf8")).toBe("2\n");
});
