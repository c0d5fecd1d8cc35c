import assert from "node:assert/strict";
import * as fc from "fast-check";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import { TestSession } from "../agents/agent-world.ts";
import { wellFormed } from "../support/terminal-output.ts";
import { waitFor } from "../support/wait.ts";
import type { CappedWorld } from "./capped-world.ts";

const ESC = "\x1b";
const number = fc.constantFrom("", "0", "1", "7", "999", "1000", "65535", "2000000000", "9".repeat(40));
const noise = fc.constantFrom("", "", "", "\r", "\0", "\x7f", "\x18", ESC, "é", " ", "$", '"');
const csi = fc
  .tuple(
    fc.constantFrom(`${ESC}[`, `${ESC}[`, "\x9b", `${ESC}[?`, `${ESC}[>`),
    fc.array(number, { maxLength: 4 }),
    fc.constantFrom(";", ":"),
    noise,
    fc.integer({ min: 0x40, max: 0x7e }),
  )
  .map(
    ([start, numbers, separator, inside, final]) =>
      start + numbers.join(separator) + inside + String.fromCharCode(final),
  );
const controlString = fc
  .tuple(
    fc.constantFrom(
      ...["]0;", "]8;;", "]8;id=1;", "]52;c;", "]4;", "]11;", "P", "P$q", "_", "^"].map((s) => ESC + s),
      "\x9d",
    ),
    fc.constantFrom("?", "x", "1;?;", "http://a/"),
    fc.constantFrom(1, 300, 5_000, 40_000),
    fc.constantFrom("\x07", `${ESC}\\`, ""),
  )
  .map(([start, body, count, end]) => start + body.repeat(count) + end);
const cluster = fc.constantFrom(1, 100, 20_000).map((count) => `e${"\u0301".repeat(count)}`);
const junk = fc.uint8Array({ maxLength: 200 }).map((bytes) => Buffer.from(bytes).toString("latin1"));

/** A few sequences, repeated up to this many characters. */
const burst = fc.tuple(
  fc.array(fc.oneof(wellFormed, csi, csi, controlString, cluster, junk), { minLength: 1, maxLength: 6 }),
  fc.constantFrom(1, 1, 10_000, 300_000, 2_000_000),
);
const size = fc.record({ cols: fc.constantFrom(2, 10, 80, 80, 200, 1000), rows: fc.constantFrom(1, 24, 24, 60, 500) });

const enormous = (value) => fc.constantFrom(1, 2_000, 300_000).map(value);
const agentValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.stringify(value)),
  enormous((count) => JSON.stringify("long text ".repeat(count))),
  enormous((count) => `[${"{},".repeat(count)}0]`),
  enormous((count) => "[".repeat(count) + "]".repeat(count)),
  enormous((count) => JSON.stringify(Array.from({ length: count }, (_, index) => ({ path: `/p/${index}` })))),
);
const update = (fields) => `"method":"session/update","params":{"sessionId":"SESSION","update":{${fields}}}`;
const agentLine = fc
  .tuple(
    fc.constantFrom(
      update(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":VALUE}`),
      ...["title", "rawInput", "rawOutput", "locations", "content", "toolCallId"].map((field) =>
        update(`"sessionUpdate":"tool_call","toolCallId":"NUMBER","title":"Tool","${field}":VALUE`),
      ),
      update(`"sessionUpdate":"plan","entries":VALUE`),
      update(`"sessionUpdate":"available_commands_update","availableCommands":VALUE`),
      `"id":NUMBER,"method":"session/request_permission","params":{"sessionId":"SESSION","options":[],"toolCall":{"toolCallId":"NUMBER","locations":VALUE}}`,
      `"id":NUMBER,"method":"unknown","params":VALUE`,
      `"id":VALUE,"result":{}`,
      `"method":VALUE`,
    ),
    agentValue,
    fc.constantFrom(1, 300_000, 6_000_000),
  )
  .map(([template, value, characters]) => {
    const line = `{"jsonrpc":"2.0",${template.replace("VALUE", () => value)}}\n`;
    const count = Math.min(500, Math.ceil(characters / line.length));
    return Array.from({ length: count }, (_, index) => line.replaceAll("NUMBER", `${1000 + index}`)).join("");
  });

/** One terminal and one agent that misbehave at once. */
const culprits = fc.record({
  bursts: fc.array(burst, { minLength: 1, maxLength: 4 }),
  sizes: fc.tuple(size, size),
  agentLines: fc.array(agentLine, { minLength: 1, maxLength: 3 }),
});

/** Holds that generated output, however malformed or enormous, ends no process and disturbs no bystander. */
export async function checkHostileOutput(world: CappedWorld, seed: number, numRuns: number): Promise<void> {
  for (let run = 0; run < numRuns; run++) {
    const [{ bursts, sizes, agentLines }] = await fc.sample(culprits, { seed: seed + run, numRuns: 1 });
    const output = bursts.map(([parts, characters]) =>
      parts.join("").repeat(1 + characters / (parts.join("").length || 1)),
    );
    await world.account.writeFile("terminal-output", output.join(""));
    await world.account.writeFile("agent-output", agentLines.join(""));
    await world
      .besideBystander(() => Promise.all([playInTerminal(world, sizes), playInAgent(world)]))
      .catch((cause) => Promise.reject(new Error(`Seed ${seed + run}, sizes ${JSON.stringify(sizes)}.`, { cause })));
  }
}

async function playInTerminal({ runtime, account }: CappedWorld, [first, second]): Promise<void> {
  // Some output would take an emulator hours. Its program is meant to wait then, so it gets only a few seconds.
  const script = "stty -echo; timeout --foreground 2 cat terminal-output; touch played; exec sleep 1000";
  const request = { name: "culprit", command: ["sh", "-c", script], size: first };
  const { pid } = await runtime.call("terminal.create", request);
  using viewer = new TerminalSession(runtime, { terminal: "culprit" }, { output() {}, snapshot() {} });
  await waitFor("the output to be played", async () => (await account.tryExec("rm played")).exitCode === 0);
  viewer.resize(second);
  await runtime
    .call("terminal.read", { terminal: "culprit", history: 10_000 }, { deadlineMs: 4_000 })
    .catch((error) => {
      if (error.code !== "deadline_exceeded") throw error;
    });
  const culprit = (await runtime.call("terminal.list", {})).find(({ name }) => name === "culprit");
  assert.deepEqual([culprit?.state, culprit?.pid], ["running", pid]);
  await runtime.call("terminal.close", { terminal: "culprit" });
}

async function playInAgent({ runtime, agentCommand }: CappedWorld): Promise<void> {
  const { id, pid } = await runtime.call("agent.create", { command: [agentCommand], access: "full" });
  const session = new TestSession(runtime, id);
  await session.send("play agent-output; say played");
  await session.until("idle", "exited");
  assert.deepEqual((await session.turn("say alive")).at(-2), { kind: "message", text: "alive" });
  assert.equal((await session.get()).session.pid, pid);
  await runtime.call("agent.delete", { agent: id });
}
