// `npm run soak -- [--faults N] [--outputs N] [--seed N]`: generated hostile output, and then the fault run, both at
// length. It also checks that nothing has grown by the end.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { cappedWorld } from "../isolation/capped-world.ts";
import { checkHostileOutput } from "../isolation/hostile-output.ts";
import { startRun } from "../support/run.ts";
import { type SshWorld, sshWorld } from "../support/world.ts";
import { ALL_FAULTS, FaultRun, LINK_FAULTS } from "./fault-run.ts";

/** Counts may differ by a passing process or descriptor, and memory by when the collector last ran. */
const SLACK = { processes: 2, descriptors: 4, MB: 16 };
const SETTLE_MS = 3_000;

const { values } = parseArgs({
  options: {
    faults: { type: "string", default: "1000" },
    outputs: { type: "string", default: "100" },
    seed: { type: "string", default: "1" },
  },
});
const [faults, outputs, seed] = [values.faults, values.outputs, values.seed].map(Number);
assert(
  [faults / 10, outputs, seed].every((value) => Number.isInteger(value) && value >= 0),
  "Give a multiple of 10 faults, a number of outputs and a seed.",
);
setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

await using _run = await startRun();
if (outputs > 0) await hostileOutput();
if (faults > 0) await faultRun();

async function hostileOutput() {
  await using world = await cappedWorld();
  await checkHostileOutput(world, seed, outputs);
  const peak = Math.round(await world.keeperMb("VmHWM"));
  console.log(
    `${outputs} generated outputs disturbed nobody, in ${Math.round(process.uptime())} s. The keeper's peak was ${peak} MB.`,
  );
}

async function faultRun() {
  await using world = await sshWorld();
  await using run = await FaultRun.start(world, seed);
  const samples = [];
  for (let tenth = 1; tenth <= 10; tenth++) {
    // A server that is killed all the time can show no leak, so the last one is left alive.
    await run.deal(faults / 10, tenth <= 7 ? ALL_FAULTS : LINK_FAULTS);
    samples.push(await sample(world));
    console.log(
      `${(tenth * faults) / 10} faults, ${Math.round(process.uptime())} s: ${JSON.stringify(samples.at(-1))}`,
    );
  }
  console.log(`Seed ${seed}. Faults: ${JSON.stringify(run.struck)}. Work: ${JSON.stringify(run.workload.done)}.`);
  console.log("Nothing was lost or doubled.");
  for (const [name, last] of Object.entries<number>(samples[9])) {
    // From when each process has warmed up.
    const first = samples[name.startsWith("server") ? 7 : 1][name];
    assert(last <= first + SLACK[name.split(" ")[1]], `${name} grew from ${first} to ${last}.`);
  }
  console.log("Processes, descriptors and memory are flat.");
}

async function sample({ account, client, alias }: SshWorld) {
  const { pids, keepers } = await client.json(["status", alias]);
  // The first holds the terminals and the command throughout. Another takes the new work.
  const overKeepers = async (measure: (pid: number) => Promise<number>) =>
    (await Promise.all(keepers.map(({ pid }) => measure(pid)))).reduce((sum, each) => sum + each);
  await sleep(SETTLE_MS);
  collectGarbage();
  const count = async (script: string) => Number(await account.exec(script));
  const descriptors = (pid: number) => count(`ls /proc/${pid}/fd | wc -l`);
  const memory = (pid: number) => count(`awk '/^RssAnon/ { print int($2 / 1024) }' /proc/${pid}/status`);
  const { heapUsed, external } = process.memoryUsage();
  return {
    "host processes": await count("ls -d /proc/[0-9]* | wc -l"),
    "keeper descriptors": await overKeepers(descriptors),
    "keeper MB": await overKeepers(memory),
    "server descriptors": await descriptors(pids.server),
    "server MB": await memory(pids.server),
    "client descriptors": readdirSync("/dev/fd").length,
    "client MB": Math.round((heapUsed + external) / 2 ** 20),
  };
}
