import { expect, test } from "vitest";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import { TestSession } from "../agents/agent-world.ts";
import { shared } from "../support/shared.ts";
import { cappedWorld } from "./capped-world.ts";
import { checkHostileOutput } from "./hostile-output.ts";

const world = shared(() => cappedWorld(1024));
const RESET_NOTICE = "this screen was reset";
const printf = (count, body) => `awk 'BEGIN { for (i = 0; i < ${count}; i++) { ${body} } }'`;
const close = (terminal) => world().runtime.call("terminal.close", { terminal });

test.each([
  [
    "redraws 20 links 25,000 times on the alternate screen",
    String.raw`printf '\033[?1049h'; ` +
      printf(
        25_000,
        String.raw`printf "\033[H"; for (j = 0; j < 20; j++) printf "\033]8;;http://a/%d\033\\link\033]8;;\033\\\n", j`,
      ),
  ],
  ["scrolls two billion lines, with a CR in the sequence", String.raw`printf '\033[2000000000\rS'`],
  ["redraws a progress bar 55,000 times", printf(55_000, String.raw`printf "\r[%-60s] %d", "#####", i`)],
  ["writes an OSC of 100 MB with no end", String.raw`printf '\033]0;'; head -c 100000000 /dev/zero | tr '\0' x`],
  [
    "sends 1.5 million queries and reads no answer",
    `stty raw -echo; ${printf(1_500_000, String.raw`printf "\033[6n"`)}`,
  ],
])("a program that %s disturbs nobody, and needs no reset", async (name, script) => {
  const { besideBystander, runToEnd, keeperMb, read } = world();
  await besideBystander(() => runToEnd(name, script));
  expect(await read(name, 10_000)).not.toContain(RESET_NOTICE);
  expect(await keeperMb("VmHWM")).toBeLessThan(160);
  await close(name);
});

test("60 full terminals are compact, and their memory goes back when they end", async () => {
  const { besideBystander, runToEnd, keeperMb, read } = world();
  const before = await keeperMb();
  const names = Array.from({ length: 60 }, (_, index) => `full-${index}`);
  const script = String.raw`seq -f %070g 12000; printf '\033[H'`;
  await besideBystander(async () => {
    for (let from = 0; from < 60; from += 10)
      await Promise.all(names.slice(from, from + 10).map((name) => runToEnd(name, script)));
  });
  expect((await read("full-0", 10_000)).split("\n")).toContain("2000".padStart(70, "0"));
  await expect.poll(keeperMb).toBeLessThan(before + 40);
  await Promise.all(names.map(close));
  await expect.poll(keeperMb).toBeLessThan(before + 10);
});

test("a full 1000x500 terminal can be narrowed to 10 columns and widened again", async () => {
  const { besideBystander, runToEnd, runtime, read, keeperMb } = world();
  await besideBystander(async () => {
    await runToEnd("wide", String.raw`seq -f %01000g 11000`, { cols: 1000, rows: 500 });
    for (const cols of [10, 1000]) {
      const shown = Promise.withResolvers();
      const display = { output() {}, snapshot: shown.resolve };
      using _viewer = new TerminalSession(runtime, { terminal: "wide", size: { cols, rows: 500 } }, display);
      await shown.promise;
    }
  });
  expect((await read("wide", 10_000)).split("\n")).toContain("10999".padStart(1000, "0"));
  expect(await keeperMb("VmHWM")).toBeLessThan(160);
  await close("wide");
});

test("a screen that breaks its budget is reset with a line that says so, for its viewer too, and its program goes on", async () => {
  const { besideBystander, runtime, read, shows } = world();
  // One cell of 30,000 combining marks, repeated a thousand times.
  const bomb = `printf e; ${printf(30_000, String.raw`printf "\314\201"`)}; printf '\\033[1000b'`;
  const script = `echo earlier; read go; ${bomb}; echo; echo later; exec cat`;
  const { pid } = await runtime.call("terminal.create", { name: "bomb", command: ["sh", "-c", script] });
  let painted = "";
  const display = { output() {}, snapshot: (text) => (painted = Buffer.from(text).toString()) };
  using viewer = new TerminalSession(runtime, { terminal: "bomb" }, display);
  await shows("bomb", "earlier");
  await besideBystander(async () => {
    await viewer.write("\r");
    await shows("bomb", "later");
  });
  await expect.poll(() => painted).toContain(RESET_NOTICE);
  await viewer.write("still here\r");
  await shows("bomb", "still here\nstill here");
  expect(await read("bomb", 100)).toMatch(new RegExp(`^earlier\n.*${RESET_NOTICE}.*later`, "s"));
  expect(await runtime.call("terminal.list", {})).toContainEqual(expect.objectContaining({ name: "bomb", pid }));
  await close("bomb");
});

test("a parser that is killed or stopped loses no screen", async () => {
  const { account, runToEnd, runtime, shows, read, pids } = world();
  await runtime.call("terminal.create", { name: "calm", command: ["cat"] });
  await runToEnd("starts-a-parser", "true");
  for (const signal of ["KILL", "STOP"]) {
    await account.exec(`kill -${signal} $(ps -o pid=,comm= --ppid ${pids.keeper} | awk '/vibex-parser/ { print $1 }')`);
    await runtime.call("terminal.send", { terminal: "calm", text: `${signal}\r` });
    await shows("calm", `${signal}\n${signal}`);
  }
  expect(await read("calm")).toBe("KILL\nKILL\nSTOP\nSTOP");
  await Promise.all(["calm", "starts-a-parser"].map(close));
});

test.each([
  ["100 edits of a 5 MB file", "rewrite 100 5", "too large to show"],
  ["unfinished edits beyond its transcript's budget", "rewrite 20 0.4", "their record was reset"],
])("an agent that reports %s goes on, and its timeline says what was left out", async (_, step, words) => {
  const { besideBystander, runtime, agentCommand, keeperMb } = world();
  const { id, pid } = await runtime.call("agent.create", { command: [agentCommand] });
  const session = new TestSession(runtime, id);
  const bodies = await besideBystander(() => session.turn(`${step}; say done`));
  expect(JSON.stringify(bodies).includes(words)).toBe(true);
  expect(bodies.slice(-2)).toMatchObject([{ text: "done" }, { reason: "end_turn" }]);
  expect((await session.get()).session.pid).toBe(pid);
  expect(await keeperMb("VmHWM")).toBeLessThan(300);
  await runtime.call("agent.delete", { agent: id });
});

test("an agent's request that is too large to read is refused, and the agent goes on", async () => {
  const { besideBystander, runtime, agentCommand, account } = world();
  const params = `[${"{},".repeat(8_000_000)}0]`;
  await account.writeFile(
    "huge",
    `{"jsonrpc":"2.0","id":900,"method":"session/request_permission","params":${params}}\n`,
  );
  const session = new TestSession(runtime, (await runtime.call("agent.create", { command: [agentCommand] })).id);
  expect(await besideBystander(() => session.turn("play huge; say done"))).toMatchObject([
    { kind: "prompt" },
    { kind: "notice", text: expect.stringContaining("too large to read") },
    { text: "done" },
    { reason: "end_turn" },
  ]);
  await runtime.call("agent.delete", { agent: session.id });
});

test("generated output, malformed and enormous, disturbs nobody", () => checkHostileOutput(world(), 20270102, 6));

test("when a build runs the host out of memory, the kernel kills its workers and no session is lost", async () => {
  await using small = await cappedWorld(512);
  const { besideBystander, runToEnd, runtime, read } = small;
  for (const name of ["a", "b", "c", "d"]) await runToEnd(name, "seq -f %070g 12000");
  const worker = `perl -e '$held = "x"; $held x= 40 * 2 ** 20; sleep 4' || echo killed`;
  const command = ["bash", "-c", `for i in $(seq 14); do (${worker}) & done; wait; echo over; exec sleep 1000`];
  await runtime.call("terminal.create", { name: "build", command });
  // Just under its limit, the kernel drops every program's code from memory, so no answer time can be promised then.
  await expect.poll(() => read("build", 100)).toMatch(/killed\n[^]*over/);
  await besideBystander(async () => {});
  expect((await runtime.call("terminal.list", {})).map(({ state }) => state)).toEqual(Array(6).fill("running"));
  expect(await read("a", 10_000)).toContain("3000".padStart(70, "0"));
});
