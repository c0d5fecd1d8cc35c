import { setTimeout as sleep } from "node:timers/promises";
import type { SshWorld } from "../support/world.ts";
import { type Bench, type LinkName, links, timed } from "./support/bench.ts";
import { echoTimes, StopwatchTerminal } from "./support/stopwatch-terminal.ts";

const PROMPT = "$ ";
const COLOURED_LOG = `awk 'BEGIN { for (i = 0; i < 400000; i++) printf "\\033[1;32m   Compiling\\033[0m crate-%d v0.%d.0 \\033[2m(/build/target/deps/lib%x.rlib)\\033[0m\\n", i, i % 97, i * 7919 }'`;

export async function measure(bench: Bench) {
  for (const link of links) {
    await using world = await bench.world(link);
    await world.account.exec("tmux new-session -d bash && tmux set -g status off");
    await world.client.output(["term", "new", world.alias, "main"]);
    await attaching(bench, world, link);
    await working(bench, world, link);
  }
}

async function open(start: () => StopwatchTerminal) {
  const terminal = start();
  await terminal.time("", PROMPT);
  return terminal;
}

async function attaching(bench: Bench, world: SshWorld, link: LinkName) {
  const attach = (start: () => StopwatchTerminal) => async () => {
    let terminal!: StopwatchTerminal;
    const time = await timed(async () => {
      terminal = await open(start);
    });
    await terminal[Symbol.asyncDispose]();
    return time;
  };
  const vibex = attach(() => StopwatchTerminal.vibex(world, ["shell", world.alias]));
  const tmux = attach(() => StopwatchTerminal.ssh(world, ["tmux", "attach"]));
  await bench.compare(
    { name: `Start to live screen, ${link}`, unit: "ms", target: "1x" },
    { vibex, "ssh + tmux": tmux },
  );
  await bench.compare(
    { name: `Start to live screen through system ssh, ${link}`, unit: "ms", target: "1.5x" },
    {
      vibex: attach(() => StopwatchTerminal.vibex(world, ["--transport", "ssh", "shell", world.alias])),
      "built-in link": vibex,
    },
  );
  if (link === "loopback") return;
  await using _lender = await StopwatchTerminal.shell(world, "lender");
  await bench.compare(
    { name: `Start to live screen beside another Vibex process, ${link}`, unit: "ms", target: "0.5x" },
    { vibex, "ssh + tmux": tmux },
  );
}

async function working(bench: Bench, world: SshWorld, link: LinkName) {
  await using vibex = await StopwatchTerminal.shell(world);
  await using ssh = await open(() => StopwatchTerminal.ssh(world));
  await using tmux = await open(() => StopwatchTerminal.ssh(world, ["tmux", "attach"]));
  const each = (take: (terminal: StopwatchTerminal) => Promise<number | number[]>) => ({
    vibex: () => take(vibex),
    ssh: () => take(ssh),
    "ssh + tmux": () => take(tmux),
  });
  const isSlow = link === "slow link";
  const echo = each((terminal) => echoTimes(terminal, isSlow ? 10 : 60));
  await bench.compare({ name: `Key echo, ${link}`, unit: "ms", runs: isSlow ? 2 : 5, target: "ssh + 0.8 ms" }, echo);
  if (!isSlow)
    await bench.compare({ name: `Key echo, p99, ${link}`, unit: "ms", runs: 5, percentile: 99, target: "5 ms" }, echo);
  // By then V8 has compiled a key's way through each process.
  const warmed = `Key echo after 2,000 keys, ${link}`;
  if (!isSlow && bench.wants(warmed)) {
    for (let line = 0; line < 40; line++) await echoTimes(vibex, 50, 0);
    await bench.compare({ name: warmed, unit: "ms", runs: 5, target: "ssh + 0.8 ms" }, echo);
  }

  const flood = (command: string) =>
    each(async (terminal) => {
      const time = await terminal.time(`${command}; echo done-$((6*7))\r`, "done-42");
      await terminal.time("clear; echo calm-$((6*7))\r", "calm-42");
      return time / 1000;
    });
  const floodRow = { unit: "s", runs: 3, target: isSlow ? "0.2x ssh, under tmux" : "1.25x ssh" };
  await bench.compare({ name: `Flood, seq 1 5000000, ${link}`, ...floodRow }, flood("seq 1 5000000"));
  await bench.compare({ name: `Flood, 400,000 coloured log lines, ${link}`, ...floodRow }, flood(COLOURED_LOG));
  if (!isSlow) return;

  await bench.compare(
    { name: `Ctrl-C in a flood, ${link}`, unit: "ms", runs: 5, target: "150 ms" },
    each(async (terminal) => {
      terminal.type("seq 1 500000000\r");
      await sleep(1500);
      const time = await terminal.time("\x03", PROMPT);
      await terminal.time("clear; echo calm-$((6*7))\r", "calm-42");
      return time;
    }),
  );
  await bench.compare(
    { name: `Link back to live screen after a cut, ${link}`, unit: "ms", runs: 5, target: "a login + 300 ms" },
    {
      async vibex() {
        await sleep(1200);
        bench.host.proxy.cut();
        const time = await vibex.time("Q", "Q");
        await vibex.time("\x15echo back-$((6*7))\r", "back-42");
        return time;
      },
      "ssh + tmux, started by hand at once": () =>
        timed(async () => {
          void (await open(() => StopwatchTerminal.ssh(world, ["tmux", "attach"])))[Symbol.asyncDispose]();
        }),
    },
  );
}
