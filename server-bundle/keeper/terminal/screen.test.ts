import { inflateRawSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { VibexError } from "#protocol/errors.ts";
import { paintable, plain, wellFormed } from "#test/support/terminal-output.ts";
import { Emulator } from "../../parser/screen/emulator.ts";
import { resizeScreen, writeScreen } from "../../parser/screen/update-screen.ts";
import { MemoryBudget } from "./memory-budget.ts";
import { OutputLog } from "./output-log.ts";
import { Screen } from "./screen.ts";

const SIZE = { cols: 12, rows: 5 };
const seeded = { seed: 20270102, numRuns: 400 };
const programOf = (part) => fc.array(part, { maxLength: 120, size: "max" });

/** A screen whose jobs run in this process, through JSON as they do between processes. */
function openScreen(size = SIZE) {
  const seen = { jobs: 0, replies: "", resets: 0, isPaused: false, failure: undefined };
  const copy = (value) => JSON.parse(JSON.stringify(value));
  const call = async (method, input) => {
    return copy(method === "screen.write" ? writeScreen(copy(input)) : resizeScreen(copy(input.screen), input.size));
  };
  const run = async (job) => {
    seen.jobs++;
    return seen.failure ? Promise.reject(seen.failure) : job.run({ call });
  };
  const screen = new Screen(
    size,
    { run },
    {
      reply: (text) => (seen.replies += text),
      setPaused: (isPaused) => (seen.isPaused = isPaused),
      wasReset: () => seen.resets++,
      parsed() {},
      isHostBacklogged: () => false,
    },
  );
  return Object.assign(screen, { seen });
}

async function screenAfter(...outputs) {
  const screen = openScreen();
  for (const output of outputs) {
    screen.write(output);
    await screen.text(0);
  }
  return screen;
}

const snapshotOf = async (screen, withHistory = true) => inflateRawSync(await screen.snapshot(withHistory)).toString();

function emulate(text, size = SIZE) {
  const emulator = new Emulator(size, 20_000);
  emulator.parse(text);
  return emulator;
}

function styleOf(emulator, cell) {
  const flags = [cell.isBold(), cell.isDim(), cell.isItalic(), cell.isInverse(), cell.isStrikethrough()];
  const { underline, underlineColour, link } = emulator.extrasOf(cell);
  const colours = [cell.getFgColor(), cell.getBgColor(), underline && underlineColour];
  return [...colours, ...flags.map(Boolean).map(Number), underline, link].join();
}

/** All that a user could see, and all that decides what later output and keys do. */
function look(emulator, history = 0) {
  const { terminal, state } = emulator;
  const cells = (buffer, from, until) =>
    Array.from({ length: until - from }, (_, y) =>
      Array.from({ length: terminal.cols }, (_, x) => {
        const line = buffer.getLine(from + y);
        const cell = line.getCell(x);
        // What a wide character leaves behind when it is overwritten or wraps is blank either way.
        if (x > 0 && line.getCell(x - 1).getWidth() === 2) return "";
        const isBlank = ["", " "].includes(cell.getChars());
        if (cell.getChars() && !(isBlank && from + y < buffer.baseY))
          return `${cell.getChars()} ${styleOf(emulator, cell)}`;
        // The scrollback has spaces for empty cells, and leaves it to the viewer to colour a wide character's gap.
        const isGap = x === terminal.cols - 1 && from + y < buffer.baseY;
        return isGap ? "gap" : `blank ${cell.getBgColor()}`;
      }),
    );
  const { normal, active } = terminal.buffer;
  return {
    normal: cells(normal, normal.baseY - history, normal.length),
    active: [active.type, cells(active, active.baseY, active.length)],
    cursor: [Math.min(active.cursorX, terminal.cols - 1), active.cursorY, state.isCursorHidden, state.cursorStyle],
    margins: state.margins,
    modes: [{ ...terminal.modes }, state.mouseEncoding, state.hasSpecialCharset],
    pen: styleOf(emulator, state.style),
  };
}

/** The lines of a viewer's scrollback and screen, with wrapped rows joined. */
function linesOf({ terminal }) {
  const { normal } = terminal.buffer;
  const rows = Array.from({ length: normal.length }, (_, y) => normal.getLine(y));
  const text = rows.map((row) => (row.isWrapped ? "" : "\n") + row.translateToString(true)).join("");
  return text
    .trim()
    .split("\n")
    .map((line) => line.trimEnd());
}

test("a snapshot gives another terminal the same cells, links, cursor and modes, whatever it showed before", async () => {
  await fc.assert(
    fc.property(programOf(paintable), programOf(paintable), async (parts, earlier) => {
      const original = emulate(parts.join(""));
      const screen = await screenAfter(parts.join(""));
      const history = original.terminal.buffer.normal.baseY;
      const after = async (withHistory) => emulate(earlier.join("") + (await snapshotOf(screen, withHistory)));
      expect(look(await after(true), history)).toEqual(look(original, history));
      expect(look(await after(false))).toEqual(look(original));
    }),
    seeded,
  );
});

test("saving and restoring the screen between any two pieces of output changes nothing", async () => {
  const pieces = fc.array(fc.array(wellFormed, { maxLength: 8 }), { maxLength: 16, size: "max" });
  await fc.assert(
    fc.property(pieces, async (parts) => {
      const outputs = parts.map((part) => part.join(""));
      // xterm.js tidies up cut wide characters after each run of text. A NUL ends a run, as the end of a piece does.
      const [split, whole] = [await screenAfter(...outputs), await screenAfter(outputs.join("\0"))];
      expect(look(emulate(await snapshotOf(split)))).toEqual(look(emulate(await snapshotOf(whole))));
      expect(await split.text(0)).toBe(await whole.text(0));
    }),
    seeded,
  );
});

test("a cursor that waits to wrap still does after a snapshot", async () => {
  const full = "x".repeat(SIZE.cols);
  expect(look(emulate(`${await snapshotOf(await screenAfter(full))}y`))).toEqual(look(emulate(`${full}y`)));
});

test("skipping buried lines gives the same screen and scrollback as parsing them all", async () => {
  const flood = fc.array(plain, { minLength: 2, maxLength: 8 }).map((parts) => `${parts.join("")}\r\n`.repeat(400));
  const chunks = fc.tuple(programOf(paintable), fc.array(flood, { minLength: 60, maxLength: 60 }));
  await fc.assert(
    fc.property(chunks, async ([start, floods]) => {
      const first = `${start.join("")}\x1b[?1049l\x1b[r\x1b(B`;
      const screen = await screenAfter(first);
      for (const chunk of floods) screen.write(chunk);
      expect(screen.backlog.size).toBeLessThan(floods.join("").length);
      const viewer = emulate(await snapshotOf(screen));
      expect(look(viewer, 10_000)).toEqual(look(emulate(first + floods.join("")), 10_000));
    }),
    { ...seeded, numRuns: 3, endOnFailure: true },
  );
});

test("of a flood, little more than the scrollback's worth is parsed", async () => {
  const screen = openScreen({ cols: 80, rows: 24 });
  for (let line = 1; line <= 200_000; line++) screen.write(`\x1b[32m${line}\r\n`);
  expect(screen.seen.jobs).toBe(0);
  const viewer = emulate(await snapshotOf(screen), screen.size);
  const [mark, ...lines] = linesOf(viewer);
  expect(mark).toBe("[earlier output is no longer kept]");
  expect(lines.length).toBeGreaterThan(10_000);
  expect(lines).toEqual(lines.map((_, index) => `${200_001 - lines.length + index}`));
  expect(screen.contents.scrollback.memoryBytes).toBeLessThan(64 * 1024);
});

test("lines stay whole through any resizes, in a viewer of the last size and as text", async () => {
  const size = fc.record({ cols: fc.integer({ min: 4, max: 60 }), rows: fc.integer({ min: 2, max: 30 }) });
  const line = fc.array(fc.constantFrom("word", "-", "é", "a-rather-long-word"), { minLength: 1, maxLength: 12 });
  const step = fc.tuple(fc.array(line, { minLength: 1, maxLength: 200, size: "max" }), size);
  await fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
      const screen = openScreen({ cols: 30, rows: 5 });
      const expected = [];
      for (const [lines, next] of steps) {
        expected.push(...lines.map((words) => words.join("")));
        screen.write(lines.map((words) => `${words.join("")}\r\n`).join(""));
        screen.resize(next);
      }
      expect((await screen.text(10_000)).split("\n")).toEqual(expected);
      expect(linesOf(emulate(await snapshotOf(screen), screen.size))).toEqual(expected);
    }),
    { ...seeded, numRuns: 40 },
  );
});

test("a window that grows takes rows back from the scrollback", async () => {
  const screen = await screenAfter("1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n$ ");
  screen.resize({ cols: 12, rows: 7 });
  expect(await screen.text(0)).toBe("2\n3\n4\n5\n6\n7\n$");
  expect(await screen.text(5)).toBe("1\n2\n3\n4\n5\n6\n7\n$");
});

test("a prompt is shown with no parser, and a bell or a clipboard write is not replayed", async () => {
  const screen = openScreen();
  screen.write("\x1b[?2004h\x1b]0;me@box\x07\x1b[32m$\x1b[0m ls");
  expect(linesOf(emulate(await snapshotOf(screen)))).toEqual(["$ ls"]);
  expect(screen.seen.jobs).toBe(0);
  screen.write("\x07\x1b]52;c;c2VjcmV0\x07");
  expect(await snapshotOf(screen)).not.toMatch(/ls\x07|\]52/);
});

test("a job that breaks its budget resets the screen, says so, and keeps the text", async () => {
  const screen = openScreen({ cols: 100, rows: 5 });
  screen.write("\x1b[?1002hbefore");
  await screen.text(0);
  screen.seen.failure = new VibexError("over_budget");
  screen.write("\x1b[31mduring\r\n$ ");
  await screen.text(0);
  screen.seen.failure = undefined;
  screen.write("after");
  expect(await screen.text(10)).toMatch(/^before\n\[vibex: this screen was reset, because .*\]\nduring\n\$ after$/);
  expect(screen.seen.resets).toBe(1);
  expect(emulate(await snapshotOf(screen), screen.size).terminal.modes.mouseTrackingMode).toBe("none");
});

test("a screen that grows without bound is reset", async () => {
  const screen = await screenAfter("a", ...Array(8).fill("\u0301".repeat(30_000)));
  expect(screen.seen.resets).toBeGreaterThan(0);
  expect(screen.contents.savedBytes).toBeLessThan(300_000);
});

test("with no parser to be had, a viewer still gets a screen, nothing is reset early, and the program goes on", async () => {
  const screen = await screenAfter("kept ");
  screen.seen.failure = new VibexError("host_limit");
  screen.write("\x1b[1Alater");
  await expect(screen.text(0)).rejects.toMatchObject({ code: "host_limit" });
  expect(linesOf(emulate(await snapshotOf(screen)))).toEqual(["kept later"]);
  expect(screen.seen.resets).toBe(0);
  for (let count = 0; count < 300; count++) screen.write("\x1b[Hx".repeat(1000));
  expect(screen.seen).toMatchObject({ isPaused: false, resets: 2 });
  screen[Symbol.dispose]();
});

test("a program waits while its unparsed output is full, and its queries are answered in order", async () => {
  const screen = openScreen();
  for (let count = 0; count < 100; count++) screen.write("\x1b[2;3H".repeat(1000));
  screen.write("\x1b[6n\x1b[H\x1b[6n", true);
  expect(screen.seen.isPaused).toBe(true);
  await screen.text(0);
  expect(screen.seen).toMatchObject({ isPaused: false, replies: "\x1b[2;3R\x1b[1;1R" });
});

test("over the host's budget, logs go first and then the largest scrollback, from its oldest lines", async () => {
  const noise = (line) => `${line} ${Math.sin(line)} ${Math.cos(line)} ${Math.tan(line)}\r\n`;
  const fill = async (count) => {
    const terminal = { log: new OutputLog(), screen: openScreen({ cols: 80, rows: 24 }) };
    for (let line = 1; line <= count; line++) {
      terminal.log.append(noise(line));
      terminal.screen.write(noise(line));
    }
    await terminal.screen.text(0);
    return terminal;
  };
  const terminals = [await fill(9_000), await fill(1_000)];
  const linesWithin = async (kibibytes) => {
    const budget = new MemoryBudget(kibibytes * 1024);
    for (const terminal of terminals) budget.terminals.add(terminal);
    budget.enforce();
    return Promise.all(terminals.map(async ({ screen }) => (await screen.text(10_000)).split("\n")));
  };
  expect((await linesWithin(700)).map((lines) => lines.length)).toEqual([9_000, 1_000]);
  expect(terminals[0].log.has(0)).toBe(false);
  const [large, small] = await linesWithin(256);
  expect([large.length < 5_000, large.at(-1), small.length]).toEqual([true, noise(9_000).trim(), 1_000]);
});
