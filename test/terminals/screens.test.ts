import { expect, test } from "vitest";
import { runtimeOf } from "../support/runtime.ts";
import { shared } from "../support/shared.ts";
import { waitFor } from "../support/wait.ts";
import { sshWorld } from "../support/world.ts";

const world = shared(async () => {
  const made = await sshWorld();
  await made.account.exec(`seq -f 'int value_%g = 1; /* 漢字 é */' 1 500 >sample.c`);
  await made.client.output(["connect", made.alias]);
  return made;
});

const vibex = (command, ...rest) => world().client.output([...command.split(" "), world().alias, ...rest]);
const attach = (name, size?) => world().client.terminal(["shell", world().alias, name], size);
const listed = async (name) =>
  (await world().client.json(["term", "list", world().alias])).find((terminal) => terminal.name === name);
const cursor = ({ screen }) => [screen.buffer.active.type, screen.buffer.active.cursorX, screen.buffer.active.cursorY];

const LOG = `for i in $(seq 300); do printf '\\033[3%sm%s\\033[0m \\033[1;44m 漢字 \\033[0m\\033[2m%s\\033[0m\\n' $((i % 7 + 1)) $i $(seq -s- $((i % 40))); done; echo END`;

test.each([
  [
    "vim",
    "vim -n -u NONE -c 'syntax on' -c 'set number nocp mouse=a' -c 'normal 300Gzz' -c 'echo \"END\"' sample.c",
    "END",
  ],
  ["less", "less -N +/value_250 sample.c", "value_272"],
  ["log", `${LOG}; exec cat`, "END"],
])("%s looks the same after a reattach, cell by cell, and as it does in tmux", async (name, command, sign) => {
  const { account } = world();
  await account.writeFile(`${name}.sh`, `export LANG=C.UTF-8\n${command}\n`);
  await vibex("term new", name, "--", "sh", "-c", `echo waiting; read go; clear; exec bash ${name}.sh`);
  const live = attach(name);
  await live.waitForText("waiting");
  live.type("\r");
  await live.waitForText(sign);

  const again = attach(name);
  await again.waitForText(sign);
  await expect.poll(() => again.cells()).toEqual(live.cells());
  await expect.poll(() => cursor(again)).toEqual(cursor(live));
  expect({ ...again.screen.modes }).toEqual({ ...live.screen.modes });

  await account.exec(`LANG=C.UTF-8 tmux -L ${name} -f /dev/null new-session -d -x 80 -y 24 'bash ${name}.sh'`);
  const rows = again.cells().map((row) =>
    row
      .filter(({ width }) => width > 0)
      .map(({ text }) => text)
      .join("")
      .trimEnd(),
  );
  await expect.poll(async () => (await account.exec(`tmux -u -L ${name} capture-pane -p`)).split("\n")).toEqual(rows);
});

test("a live program's modes are restored, can be reset, and never reach the user's own shell", async () => {
  await vibex("term new", "modes");
  await vibex(
    "term send",
    "modes",
    String.raw`sh -c 'printf "\033[?1049h\033[?1002h\033[?1006h\033[?25lleft-$((6*7))"; kill -9 $$'`,
  );
  await expect.poll(() => vibex("term read", "modes")).toContain("left-42");
  const state = ({ screen }) => [
    screen.buffer.active.type,
    screen.modes.mouseTrackingMode,
    screen._core.coreService.isCursorHidden,
  ];
  const [set, clear] = [
    ["alternate", "drag", true],
    ["normal", "none", false],
  ];

  for (const leave of [(terminal) => terminal.type("\r~."), (terminal) => terminal.pty.kill("SIGTERM")]) {
    const terminal = attach("modes");
    await expect.poll(() => state(terminal)).toEqual(set);
    leave(terminal);
    await terminal.exited;
    expect(state(terminal)).toEqual(clear);
  }

  const terminal = attach("modes");
  await expect.poll(() => state(terminal)).toEqual(set);
  terminal.type("\r~r");
  await expect.poll(() => state(terminal)).toEqual(clear);
  const later = attach("modes");
  await later.waitForText("$");
  expect(state(later)).toEqual(clear);
});

test("a query is answered once, with no viewer or with two, and never again on a reattach", async () => {
  const { account } = world();
  const ask = String.raw`printf '\033[H\033[6n\033[c'`;
  await vibex(
    "term new",
    "queries",
    "--",
    "sh",
    "-c",
    `stty raw -echo; ${ask}; printf first; (until [ -e again ]; do sleep 0.05; done; ${ask}) & exec cat >replies`,
  );
  const reply = "\x1b[1;1R\x1b[?1;2c";
  const viewers = [attach("queries"), attach("queries")];
  for (const viewer of viewers) await viewer.waitForText("first");
  await account.exec("touch again");
  await expect.poll(() => account.exec("cat replies")).toBe(reply + reply);
  const last = attach("queries");
  await last.waitForText("first");
  for (const viewer of [...viewers, last]) viewer.type("!");
  await expect.poll(() => account.exec("cat replies")).toBe(`${reply}${reply}!!!`);
});

test("after more output than is kept, a viewer of another size gets the last 10,000 lines and a mark", async () => {
  const program = String.raw`awk 'BEGIN { for (i = 1; i <= 200000; i++) printf "\033[32m%d\033[0m 漢\n", i }'; printf '\033[3'; read go; printf '1mred \346\274'; read go; printf '\242\n'; exec cat`;
  await vibex("term new", "history", "--", "sh", "-c", `stty -echo; ${program}`);
  await expect.poll(() => vibex("term read", "history")).toContain("200000");
  const terminal = attach("history", { cols: 100, rows: 30 });
  await terminal.waitForText("200000");
  terminal.type("\r\r");
  const lines = (await terminal.waitForText("red 漢", { scrollback: true })).trim().split("\n");
  expect(lines[0]).toBe("[earlier output is no longer kept]");
  expect(lines.slice(-10_001)).toEqual([
    ...Array.from({ length: 10_000 }, (_, index) => `${190_001 + index} 漢`),
    "red 漢",
  ]);
  expect(terminal.cells().at(-2)[0]).toMatchObject({ text: "r", foreground: 1 });
});

test("one viewer owns the size at a time, and the other is told", async () => {
  const small = attach("sizes");
  await small.waitForText("$");
  const large = attach("sizes", { cols: 200, rows: 50 });
  await small.waitForText("sized 200x50 by another viewer");
  large.type("stty size\r");
  await large.waitForText("50 200");
  small.type("stty size\r");
  await small.waitForText("24 80");
  small.resize(90, 30);
  await large.waitForText("sized 90x30 by another viewer");
  await expect.poll(() => small.text()).not.toContain("another viewer");
});

test("the user's own terminal has its settings back after a flood", async () => {
  const { client, alias } = world();
  const script = 'stty -g; "$@"; stty -g; echo over';
  const command = [process.execPath, ...client.cliArguments(["shell", alias, "settings"])];
  const terminal = client.terminalOf("sh", ["-c", script, "sh", ...command]);
  await terminal.waitForText("$");
  terminal.type("seq 1 80000; echo done-$((6*7))\r");
  await terminal.waitForText("done-42");
  terminal.type("exit\r");
  await terminal.waitForText("over");
  const [before, after] = terminal.raw.match(/(?:[0-9a-f]+:){8}[0-9a-f:]+/g);
  expect(after).toBe(before);
});

test("a bare line feed moves down and not back, as it does on the host", async () => {
  await vibex(
    "term new",
    "feed",
    "--",
    "sh",
    "-c",
    String.raw`stty -opost -echo; printf ab; read go; printf '\ncd'; exec cat`,
  );
  const terminal = attach("feed");
  await terminal.waitForText("ab");
  terminal.type("\r");
  expect(await terminal.waitForText("cd")).toBe("ab\n  cd");
});

test("what is typed just before a detach, or piped in, arrives", async () => {
  const { client, alias, account } = world();
  const terminal = attach("hasty");
  await terminal.waitForText("$");
  terminal.type("touch typed\r~.");
  expect(await terminal.waitForText("Detached")).not.toContain("may not have arrived");
  await client.output(["shell", alias, "hasty"], { input: "touch piped\n" });
  await expect.poll(() => account.exec("ls typed piped || true")).toBe("piped\ntyped");
});

test("an absurd repeat count holds nothing up", async () => {
  await vibex(
    "term new",
    "absurd",
    "--",
    "sh",
    "-c",
    String.raw`printf 'x\033[2000000000b\033[2000000000Sover'; exec cat`,
  );
  await expect.poll(() => vibex("term read", "absurd")).toContain("over");
});

test("an ended command keeps its exit code and screen, and an ended shell is replaced", async () => {
  await vibex("term new", "job", "--", "sh", "-c", "echo last words; exit 3");
  await expect.poll(() => listed("job")).toMatchObject({ state: "exited", exitCode: 3 });
  expect(await vibex("term read", "job")).toBe("last words\n");
  expect((await world().client.run(["term", "new", world().alias, "job"])).stderr).toContain("terminal_exists");

  for (const code of [5, 6]) {
    const terminal = attach("short-lived");
    await terminal.waitForText("$");
    terminal.type(`exit ${code}\r`);
    expect((await terminal.exited).exitCode).toBe(code);
  }
});

test("opening and closing 200 terminals leaves no process, background job or descriptor", async () => {
  const { account } = world();
  await using runtime = runtimeOf(world());
  const { pids } = (await runtime.ready()).status;
  const descriptors = () => account.exec(`ls -l /proc/${pids.keeper}/fd | grep -c ptmx || true`);
  const before = await descriptors();
  const jobs = () => account.exec(`ps -o args= -u ${account.uid} | grep -c '^sleep 98765' || true`).then(Number);
  const names = Array.from({ length: 200 }, (_, index) => `many-${index}`);
  const scripts = ["sleep 98765 & wait", "set -m; sleep 98765 & wait", "trap '' HUP; sleep 98765 & wait"];
  await Promise.all(
    names.map((name, index) =>
      runtime.call("terminal.create", { name, command: ["bash", "-c", scripts[index < 3 ? 2 : index % 2]] }),
    ),
  );
  await waitFor("every job to start", async () => (await jobs()) === 200);
  const closing = Promise.all(names.map((terminal) => runtime.call("terminal.close", { terminal })));
  world().host.proxy.cut();
  await closing;
  await expect.poll(jobs).toBe(0);
  await expect.poll(descriptors).toBe(before);
  expect((await runtime.call("terminal.list", {})).filter(({ name }) => names.includes(name))).toEqual([]);
});

test("if the keeper dies its terminals are stale, also for an attached client, and new ones work", async () => {
  const { client, alias, account } = world();
  const terminal = attach("orphan");
  await terminal.waitForText("$");
  await account.exec(`kill -9 ${(await client.json(["status", alias])).pids.keeper}`);
  await terminal.waitForText("terminal_stale");
  const again = attach("orphan");
  await again.waitForText("Start it again");
  again.type("y");
  await again.waitForText("$");
  expect(await listed("orphan")).toMatchObject({ state: "running", generation: 2 });
});
