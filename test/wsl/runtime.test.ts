import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createClient } from "#test/support/client.ts";
import { shared } from "#test/support/shared.ts";
import { waitFor } from "#test/support/wait.ts";
import { createStandIn } from "./windows.ts";
import { startWsl, wslWorld } from "./world.ts";

const wsl = shared(() => startWsl({ idleSeconds: 2 }));

test("a terminal outlives its client and the server, and is stale once the distro has been stopped", async () => {
  await using world = await wslWorld(wsl());
  const { client, target } = world;
  await wsl().terminate();
  const first = client.terminal(["shell", target]);
  await first.waitForText(`${world.user}@`);
  first.type('kept=$((6 * 7)); echo "in $WSL_DISTRO_NAME"\r');
  await first.waitForText(`in ${wsl().distro}`);
  first.type("\r~.");
  expect((await first.exited).exitCode).toBe(0);

  const second = client.terminal(["shell", target]);
  await second.waitForText(`in ${wsl().distro}`);
  const { pids } = await client.json(["status", target]);
  await world.exec(`kill -KILL ${pids.server}`);
  second.type('echo "kept $kept"\r');
  await second.waitForText("kept 42");

  await wsl().terminate();
  await second.waitForText(`The distro ${wsl().distro} is stopped`);
  expect((await second.exited).exitCode).not.toBe(0);
  expect(await client.output(["hosts"])).toMatch(new RegExp(`wsl:${wsl().distro}.*stopped`));
  expect(await client.json(["status", target])).toMatchObject({ state: "stopped" });
  expect(await wsl().isRunning()).toBe(false);

  expect(await client.json(["term", "list", target])).toMatchObject([{ name: "main", state: "stale" }]);
});

test("work keeps the distro running with no client, and an idle runtime lets it stop", async () => {
  await using world = await wslWorld(wsl());
  const { client, target } = world;
  const env = { WSLENV: "VIBEX_IDLE_EXIT_MS", VIBEX_IDLE_EXIT_MS: "3000" };
  const job = "until [ -e finish ]; do sleep 0.2; done";
  await client.output(["term", "new", target, "job", "--", "sh", "-c", job], { env });
  // What is tested is that nothing happens, so this outlasts both idle timers, a real WSL's included.
  await sleep(process.env.VIBEX_TEST_WSL_DISTRO ? 25_000 : 7000);
  expect(await wsl().isRunning()).toBe(true);
  expect(await client.json(["term", "list", target], { env })).toMatchObject([{ name: "job", state: "running" }]);

  await world.exec("touch finish");
  const jobState = async () => (await client.json(["term", "list", target], { env }))[0].state;
  await waitFor("the job to end", async () => (await jobState()) === "exited");
  // A last screen that nobody has seen counts as work.
  await client.output(["term", "read", target, "job"], { env });
  await waitFor("the distro to stop", async () => !(await wsl().isRunning()));
  expect(await client.json(["term", "list", target])).toMatchObject([{ name: "job", state: "exited", exitCode: 0 }]);
});

test("commands get exact arguments and bytes, Linux programs before Windows ones, and no TCP port", async () => {
  await using world = await wslWorld(wsl());
  const { client, target } = world;
  const windowsFolder = `/mnt/c/${world.user}`;
  await using undo = new AsyncDisposableStack();
  undo.defer(async () => {
    await wsl().exec(`rm -rf ${windowsFolder}`);
  });
  const install = (folder: string, says: string) =>
    `mkdir -p ${folder}; printf '#!/bin/sh\\necho ${says}\\n' >${folder}/agent; chmod 755 ${folder}/agent\n`;
  await wsl().exec(install(windowsFolder, "windows"));
  await world.exec(`${install("tools", "linux")}echo 'PATH=${windowsFolder}:$PATH:$HOME/tools' >>.bashrc`);
  const listening = () => world.exec(`awk -v uid="$(id -u)" '$4 == "0A" && $8 == uid' /proc/net/tcp*`);

  expect(await client.output(["exec", target, "--", "agent"])).toBe("linux\n");
  const odd = ['$HOME `id` "a b"', "C:\\dir\\", "中文"];
  const script = 'cat; printf "[%s]" "$@"';
  const printed = await client.output(["exec", target, "--", "sh", "-c", script, "sh", ...odd], {
    input: "\0\r\n\x1a",
  });
  expect(printed).toBe(`\0\r\n\x1a${odd.map((word) => `[${word}]`).join("")}`);
  expect(await listening()).toBe("");
});

test("the install folder may be given as Windows names it", async () => {
  await using world = await wslWorld(wsl());
  const folder = `\\\\wsl.localhost\\${wsl().distro}\\home\\${world.user}\\my server`;
  await world.client.output(["connect", world.target, "--install-dir", folder]);
  expect(await world.exec("ls 'my server'")).toContain("versions");
});

test("nothing is installed on a Windows drive", async () => {
  await using world = await wslWorld(wsl());
  const { exitCode, stderr } = await world.client.run(["connect", world.target, "--install-dir", `C:\\${world.user}`]);
  expect(exitCode).not.toBe(0);
  expect(stderr).toContain(`/mnt/c/${world.user} is on a Windows drive`);
  expect(await world.exec("ls /mnt/c")).not.toContain(world.user);
});

test("the CLI reports a broken WSL by code, and still lists the other hosts", async () => {
  await using windows = await createStandIn({ distros: [{ name: "Ubuntu" }], startError: "0x80370102" });
  await using client = await createClient({ PATH: windows.path });
  await client.addConfig("Host build-box\n  HostName 127.0.0.1");
  const { exitCode, stderr } = await client.run(["--json", "connect", "wsl:"]);
  expect(exitCode).not.toBe(0);
  expect(stderr).toContain("wsl_virtualization_off");

  await windows.configure({ notInstalled: true });
  expect(await client.output(["hosts"])).toContain("build-box");
});
