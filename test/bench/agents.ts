import type { Runtime } from "#client/runtime.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { TestSession } from "../agents/agent-world.ts";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { type Bench, timed } from "./support/bench.ts";
import { echoTimes, StopwatchTerminal } from "./support/stopwatch-terminal.ts";

export async function measure(bench: Bench) {
  await using world = await bench.world();
  await using runtime = bench.runtime(world);
  const command = [await installScriptedAgent(world.host)];
  const start = async () => new TestSession(runtime, (await runtime.call("agent.create", { command })).id);
  const session = await start();

  const latency = { name: "Agent chunk to client, at 1,000 a second", unit: "ms", target: "10 ms" };
  if (bench.wants(latency.name)) {
    const samples = { vibex: await chunkLatencies(runtime, session) };
    bench.record(latency, samples);
    bench.record({ ...latency, name: `${latency.name}, p99`, percentile: 99 }, samples);
  }

  for (const [what, step] of [
    ["chunks", "count"],
    ["items", "rows"],
  ]) {
    const row = { name: `Open an agent session of 100,000 ${what}`, unit: "ms", target: "200 ms" };
    if (!bench.wants(row.name)) continue;
    const long = await start();
    await long.send(`${step} 100000`);
    await long.until("idle");
    await bench.compare(row, { vibex: () => timed(() => firstPage(runtime, long.id)) });
  }

  await using terminal = StopwatchTerminal.vibex(world, ["shell", world.alias]);
  await terminal.time("", "$ ");
  for (const [what, step] of [
    ["streams 1,000 chunks a second", "clock 600000"],
    ["floods", "count 1000000"],
  ]) {
    await bench.compare(
      { name: `Key echo while an agent ${what}`, unit: "ms", runs: 3, target: "as idle + 1 ms" },
      {
        async vibex() {
          const { ended } = await watchFromNow(runtime, session, step);
          const times = await echoTimes(terminal, 60);
          await runtime.call("agent.cancel", { agent: session.id });
          await ended;
          return times;
        },
        idle: () => echoTimes(terminal, 60),
      },
    );
  }
}

/** The agent says the time by the kernel's monotonic clock, which its container shares with this process. */
async function chunkLatencies(runtime: Runtime, session: TestSession): Promise<number[]> {
  const times: number[] = [];
  const record = (text: string) => {
    for (const said of text.trim().split(" ")) times.push(Number(process.hrtime.bigint()) / 1e6 - Number(said));
  };
  await (await watchFromNow(runtime, session, "clock 5000", record)).ended;
  return times;
}

async function watchFromNow(runtime: Runtime, session: TestSession, prompt: string, onChunk?: (text: string) => void) {
  const { sequence: after } = await runtime.call("agent.timeline", { agent: session.id });
  const stream = await runtime.attach("agent.follow", { agent: session.id, after });
  const watch = async () => {
    using _stream = stream;
    for await (const message of messagesOf(stream)) {
      for (const event of message.type === "events" ? message.events : []) {
        if ("text" in event) onChunk?.(event.text);
        else if (event.body.kind === "end") return;
      }
    }
  };
  const ended = watch();
  await session.send(prompt);
  return { ended };
}

async function firstPage(runtime: Runtime, agent: string): Promise<void> {
  using stream = await runtime.attach("agent.follow", { agent });
  for await (const { type } of messagesOf(stream)) if (type === "page") return;
}
