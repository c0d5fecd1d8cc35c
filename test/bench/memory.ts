import { setTimeout as sleep } from "node:timers/promises";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import { startHost } from "../support/host.ts";
import { waitFor } from "../support/wait.ts";
import { type SshWorld, sshWorld } from "../support/world.ts";
import type { Bench } from "./support/bench.ts";
import { megabytes, ourProcesses } from "./support/host-usage.ts";

/** A parser exits after 10 s with nothing to do, and V8 tidies up some seconds after a process has gone quiet. */
const SETTLE_MS = 20_000;
/** 10,000 lines of 70 characters, and a screenful more. */
const OUTPUTS = {
  "of digits": "seq -f %070g 10024",
  // Each terminal has its own text, with about the entropy of a real log.
  "of a coloured log": String.raw`awk -v seed=$$ 'BEGIN { srand(seed); split("GET PUT HEAD POST", verb); for (i = 0; i < 10024; i++) printf "\033[2m12:%02d:%02d.%03d\033[0m \033[32m%-4s\033[0m /api/items/%07d request=%08x status=200 %4dms\n", i / 600, i / 10 % 60, rand() * 1000, verb[int(rand() * 4) + 1], rand() * 1e7, rand() * 2e9, rand() * 5000 }'`,
};
const fill = (output: string) => `${output}; echo filled; exec sleep 100000`;

export async function measure(bench: Bench) {
  for (const [kind, output] of Object.entries(OUTPUTS)) {
    if (bench.wants(`Memory of 30 terminals, 10,000 lines ${kind}`)) await besideTmux(bench, kind, output);
  }
  if (bench.wants("Memory of 500 terminals")) await fiveHundred(bench);
}

/** Each has been looked at, so it also holds its output to replay. */
async function openFull(bench: Bench, world: SshWorld, count: number, output: string) {
  await using runtime = bench.runtime(world);
  const open = async (name: string) => {
    await runtime.call("terminal.create", { name, command: ["sh", "-c", fill(output)] });
    using _viewer = new TerminalSession(runtime, { terminal: name }, { output() {}, snapshot() {} });
    await waitFor(name, async () => (await runtime.call("terminal.read", { terminal: name })).text.includes("filled"));
  };
  for (let from = 0; from < count; from += 10) {
    await Promise.all(Array.from({ length: 10 }, (_, index) => open(`full-${from + index}`)));
  }
}

async function settledMegabytes(world: SshWorld) {
  await sleep(SETTLE_MS);
  return megabytes(world, await ourProcesses(world));
}

async function besideTmux(bench: Bench, kind: string, output: string) {
  await using world = await bench.world();
  const { account, client, alias } = world;
  await client.output(["term", "new", alias, "idle"]);
  await account.writeFile("fill.sh", fill(output));
  await account.exec("tmux start-server \\; set -g history-limit 10000 \\; new-session -d -x 80 -y 24");
  const tmux = [Number(await account.exec("tmux display -p '#{pid}'"))];
  const before = { vibex: await settledMegabytes(world), tmux: await megabytes(world, tmux) };

  await account.exec("for i in $(seq 30); do tmux new-session -d -x 80 -y 24 'sh fill.sh'; done");
  await openFull(bench, world, 30, output);
  const atOnce = await megabytes(world, await ourProcesses(world));
  const after = { vibex: await settledMegabytes(world), tmux: await megabytes(world, tmux) };
  const each = (who: "vibex" | "tmux") => [(after[who] - before[who]) / 30];
  const lines = `10,000 lines ${kind}`;
  const row = (name: string, target?: string) => ({ name, unit: "MB", target });
  bench.record(row(`Memory of each terminal, ${lines}`, "0.25x"), { vibex: each("vibex"), tmux: each("tmux") });
  bench.record(row(`Memory of 30 terminals, ${lines}`, "1x"), { vibex: [after.vibex], tmux: [after.tmux] });
  bench.record(row("The same just after their output, with the parser"), { vibex: [atOnce], tmux: [after.tmux] });

  await using runtime = bench.runtime(world);
  await Promise.all(
    Array.from({ length: 30 }, (_, index) => runtime.call("terminal.close", { terminal: `full-${index}` })),
  );
  bench.record(row("The same after closing them"), { vibex: [await settledMegabytes(world)], before: [before.vibex] });
}

async function fiveHundred(bench: Bench) {
  await using host = await startHost({ memoryMb: 1024 });
  await using world = await sshWorld({ host, direct: true });
  await openFull(bench, world, 500, OUTPUTS["of a coloured log"]);
  const ours = await settledMegabytes(world);
  const read = await world.client.output(["term", "read", world.alias, "full-0", "--history", "10000"]);
  const running = (await world.client.json(["term", "list", world.alias])).filter(({ state }) => state === "running");
  const name = `Memory of 500 terminals on a 1 GB host: ${running.length} run, the first with ${read.trim().split("\n").length} lines`;
  bench.record({ name, unit: "MB", target: "1 GB" }, { vibex: [ours] });
}
