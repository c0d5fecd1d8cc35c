import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { runtimeOf } from "../support/runtime.ts";
import { waitFor } from "../support/wait.ts";
import { sshWorld } from "../support/world.ts";

const ANSWER_MS = 1_000;
const FIRST_LINE = "the bystander's first line";

export type CappedWorld = Awaited<ReturnType<typeof cappedWorld>>;

/** A host with capped memory, and an idle terminal on it that other programs must not disturb. */
export async function cappedWorld(memoryMb = 1024) {
  await using stack = new AsyncDisposableStack();
  const world = stack.use(await sshWorld({ host: { memoryMb } }));
  const { host, account, client, alias } = world;
  const agentCommand = await installScriptedAgent(host);
  await client.output(["connect", alias]);
  const runtime = stack.use(runtimeOf(world));
  const script = `stty -icanon -echo; echo "${FIRST_LINE}"; exec cat`;
  const { pid } = await runtime.call("terminal.create", { name: "bystander", command: ["sh", "-c", script] });
  const { pids } = await runtime.call("runtime.status", {});

  const read = async (terminal: string, history = 0) =>
    (await runtime.call("terminal.read", { terminal, history })).text;
  const shows = (terminal: string, text: string) =>
    waitFor(`${text} in ${terminal}`, async () => (await read(terminal)).includes(text), {
      evidence: () => read(terminal),
    });
  await shows("bystander", FIRST_LINE);
  let onEcho = (_text: string) => {};
  const display = { output: (bytes) => onEcho(Buffer.from(bytes).toString()), snapshot: () => onEcho("") };
  const viewer = stack.use(new TerminalSession(runtime, { terminal: "bystander" }, display));
  await new Promise((shown) => (onEcho = shown));
  let keys = 0;

  /** Types a key and waits for its echo, and then reads the screen, which takes a parser. Gives the longer wait. */
  async function probe(): Promise<number> {
    const start = performance.now();
    const echoed = new Promise((resolve) => (onEcho = resolve));
    await viewer.write(`\r${++keys}`);
    await Promise.race([echoed, viewer.ended]);
    const middle = performance.now();
    assert.match(await read("bystander", 10_000), new RegExp(`^${FIRST_LINE}\n[\\d\n]*${keys}$`));
    return Math.max(middle - start, performance.now() - middle);
  }

  /** Fails unless the bystander keeps its process and its screen, and answers in time, all through the task. */
  async function besideBystander<Result>(task: () => Promise<Result>): Promise<Result> {
    let isOver = false;
    let slowest = 0;
    const probing = async () => {
      for (; !isOver; await sleep(100)) slowest = Math.max(slowest, await probe());
    };
    const [result] = await Promise.all([task().finally(() => (isOver = true)), probing()]);
    slowest = Math.max(slowest, await probe());
    if (process.env.VIBEX_TEST_TIMES) console.log(`The bystander's slowest answer took ${Math.round(slowest)} ms.`);
    assert(slowest < ANSWER_MS, `The bystander took ${Math.round(slowest)} ms to answer.`);
    assert.deepEqual((await runtime.call("runtime.status", {})).pids, pids);
    const bystander = (await runtime.call("terminal.list", {})).find(({ name }) => name === "bystander");
    assert.deepEqual([bystander?.state, bystander?.pid], ["running", pid]);
    return result;
  }

  /** Runs a bash script in a new terminal until it has printed all, and gives that terminal, whose process goes on. */
  async function runToEnd(name: string, script: string, size = { cols: 80, rows: 24 }) {
    // The first sequence ends any that the script left open.
    const command = [
      "bash",
      "-c",
      `${script}\nprintf '\\030\\033[!p\\033[?1049l\\033[H\\033[Kover-%s' $((6*7)); exec sleep 1000`,
    ];
    const terminal = await runtime.call("terminal.create", { name, command, size });
    await shows(name, "over-42");
    return terminal;
  }

  /** The keeper's private memory in MB, now or at its peak, which also counts Node's own files. */
  const keeperMb = async (field: "RssAnon" | "VmHWM" = "RssAnon") =>
    Number(await account.exec(`awk '/^${field}/ { print $2 / 1024 }' /proc/${pids.keeper}/status`));

  const owned = stack.move();
  const parts = { runtime, pids, agentCommand, read, shows, besideBystander, runToEnd, keeperMb };
  return { ...world, ...parts, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
