import { setTimeout as sleep } from "node:timers/promises";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import type { SshWorld } from "../support/world.ts";
import type { Bench } from "./support/bench.ts";
import { cpuMilliseconds, megabytes, ourProcesses } from "./support/host-usage.ts";
import { echoTimes, StopwatchTerminal } from "./support/stopwatch-terminal.ts";

const IDLE_SECONDS = 30;

export async function measure(bench: Bench) {
  if (bench.wants("Host memory", "Idle CPU", "200 terminals")) await crowd(bench);
  if (bench.wants("exec, 1 GB", "exec, one short")) await commands(bench);
  if (bench.wants("Key echo beside a flood")) await beside(bench);
}

async function crowd(bench: Bench) {
  await using world = await bench.world();
  await using terminal = await StopwatchTerminal.shell(world);
  await echoTimes(terminal, 20);
  // V8 tidies up once, some seconds after a process has gone quiet.
  await sleep(20_000);
  const ours = await ourProcesses(world);
  const before = await cpuMilliseconds(world, ours);
  await sleep(IDLE_SECONDS * 1000);
  const idle = ((await cpuMilliseconds(world, ours)) - before) / IDLE_SECONDS / 10;
  const alone = await megabytes(world, ours);
  bench.record({ name: "Host memory, one terminal, PSS", unit: "MB", target: "100 MB" }, { vibex: [alone] });
  bench.record({ name: "Idle CPU on the host, one client attached", unit: "%", target: "0.1%" }, { vibex: [idle] });

  await using resources = new AsyncDisposableStack();
  const runtimes = Array.from({ length: 20 }, () => resources.use(bench.runtime(world)));
  for (let index = 0; index < 200; index++) {
    await new Promise((shown) => {
      const request = { terminal: `crowd-${index}`, create: true, size: { cols: 80, rows: 24 } };
      resources.use(new TerminalSession(runtimes[index % 20], request, { output() {}, snapshot: shown }));
    });
  }
  await sleep(5000);
  const echo = await echoTimes(terminal, 200);
  bench.record({ name: "200 terminals and 20 clients: key echo", unit: "ms", target: "5 ms" }, { vibex: echo });
  const each = ((await megabytes(world, await ourProcesses(world))) - alone) / 200;
  bench.record(
    { name: "200 terminals and 20 clients: our memory for each terminal", unit: "MB", target: "2 MB" },
    { vibex: [each] },
  );
}

async function commands(bench: Bench) {
  const time = async (world: SshWorld, who: "vibex" | "ssh", command: string) => {
    const { client, alias } = world;
    const program =
      who === "ssh"
        ? ["ssh", "-F", client.configFile, alias]
        : [process.execPath, ...client.cliArguments(["exec", alias, "--"])];
    await using terminal = new StopwatchTerminal(
      "sh",
      ["-c", `read go; "$@" ${command} </dev/null | wc -c; echo over`, "sh", ...program],
      client.env,
    );
    return await terminal.time("\r", "over");
  };
  for (const link of ["loopback", "slow link"] as const) {
    await using world = await bench.world(link);
    const both = (take: (who: "vibex" | "ssh") => Promise<number>) => ({
      vibex: () => take("vibex"),
      ssh: () => take("ssh"),
    });
    await bench.compare(
      { name: `exec, one short command, ${link}`, unit: "ms" },
      both((who) => time(world, who, "true")),
    );
    if (link === "slow link") continue;
    await bench.compare(
      { name: `exec, 1 GB of output, ${link}`, unit: "MB/s", runs: 3, target: "0.8x" },
      both(async (who) => 1e6 / (await time(world, who, "head -c 1000000000 /dev/zero"))),
    );
  }
}

async function beside(bench: Bench) {
  await using world = await bench.world("slow link");
  const { client, alias, account } = world;
  await account.exec("head -c 100000000 /dev/urandom >large");
  await using typing = await StopwatchTerminal.shell(world);
  await using flooding = await StopwatchTerminal.shell(world, "flood");
  flooding.type("seq 1 500000000\r");
  void client.spawn(["cp", `${alias}:large`, "."]);
  await sleep(3000);
  bench.record(
    { name: "Key echo beside a flood and a cp, p95, slow link", unit: "ms", percentile: 95, target: "160 ms" },
    { vibex: await echoTimes(typing, 120) },
  );
}
