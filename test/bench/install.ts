import { createReadStream } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { makeBundle, ownBundle } from "../install/bundles.ts";
import { slowLink } from "../support/wire.ts";
import { sshWorld } from "../support/world.ts";
import { type Bench, type LinkName, links, timed } from "./support/bench.ts";
import { echoTimes, StopwatchTerminal } from "./support/stopwatch-terminal.ts";

export async function measure(bench: Bench) {
  for (const link of links) {
    await installing(bench, link);
    await upgrading(bench, link);
  }
  await compatLayer(bench);
}

async function installing(bench: Bench, link: LinkName) {
  const { manifest, layerPath } = await ownBundle();
  const bareWorld = async () => {
    const world = await sshWorld({ host: bench.host, direct: link === "loopback" });
    bench.host.proxy.shape(link === "slow link" ? slowLink : {});
    return world;
  };
  async function* layers() {
    for (const layer of manifest.layers) yield* createReadStream(layerPath(layer));
  }
  await bench.compare(
    {
      name: `Bare host to live screen, ${link}`,
      unit: "s",
      runs: link === "loopback" ? 3 : 1,
      target: link === "loopback" ? "" : "1.2x",
    },
    {
      async vibex() {
        await using world = await bareWorld();
        await using terminal = StopwatchTerminal.vibex(world, ["shell", world.alias]);
        return (await terminal.time("", "$ ")) / 1000;
      },
      async "the same bytes through ssh cat"() {
        await using world = await bareWorld();
        const args = ["-F", world.client.configFile, world.alias, "cat >layers"];
        return (await timed(() => execa("ssh", args, { stdin: layers() }))) / 1000;
      },
    },
  );
}

async function upgrading(bench: Bench, link: LinkName) {
  const [pauseRow, sentRow] = [`App-only upgrade, terminal paused, ${link}`, "App-only upgrade, sent"];
  if (!bench.wants(pauseRow, sentRow)) return;
  await using world = await bench.world(link);
  const { client, alias, host } = world;
  await using terminal = StopwatchTerminal.vibex(world, ["shell", alias, "clock"]);
  await terminal.time("", "$ ");
  await terminal.time("while sleep 0.01; do echo tick-$((6*7)); done\r", "tick-42");
  const pauses = [];
  const sent = [];
  for (let run = 1; run <= 5; run++) {
    const bundle = await makeBundle(client.home, `9.${run}.0`);
    const before = host.proxy.bytes.up;
    const done = new AbortController();
    // The viewer may be back a little after the command is.
    const upgrade = client
      .output(["upgrade", alias, "--bundle", bundle])
      .then(() => sleep(1500))
      .finally(() => done.abort());
    const longestGap = async () => {
      let longest = 0;
      while (!done.signal.aborted) longest = Math.max(longest, await terminal.time("", "tick-42"));
      return longest;
    };
    pauses.push((await Promise.all([longestGap(), upgrade]))[0]);
    sent.push((host.proxy.bytes.up - before) / 1000);
  }
  bench.record({ name: pauseRow, unit: "ms", target: "500 ms" }, { vibex: pauses });
  if (link === "slow link") bench.record({ name: sentRow, unit: "kB", target: "1,000 kB" }, { vibex: sent });
}

async function compatLayer(bench: Bench) {
  const [attachRow, echoRow] = ["Start to live screen on the compat layer", "Key echo on the compat layer"];
  if (!bench.wants(attachRow, echoRow)) return;
  await using usual = await bench.world();
  await using compat = await bench.world("loopback", { host: { image: "debian11" } });
  const both = (take: (terminal: StopwatchTerminal) => Promise<number | number[]>) => {
    const on = (world: typeof usual) => async () => {
      await using terminal = StopwatchTerminal.vibex(world, ["shell", world.alias]);
      return await take(terminal);
    };
    return { "Debian 11": on(compat), "Debian 12": on(usual) };
  };
  await bench.compare(
    { name: attachRow, unit: "ms", target: "1.5x" },
    both((terminal) => terminal.time("", "$ ")),
  );
  await bench.compare(
    { name: echoRow, unit: "ms", runs: 3, target: "1.5x" },
    both((terminal) => terminal.time("", "$ ").then(() => echoTimes(terminal, 60))),
  );
}
