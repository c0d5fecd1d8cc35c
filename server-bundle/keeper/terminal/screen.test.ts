import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createEmulator } from "./emulator.ts";
import { OutputFilter } from "./output-filter.ts";
import { OutputLog } from "./output-log.ts";
import { paint } from "./paint.ts";
import { Screen } from "./screen.ts";

const size = { cols: 12, rows: 5 };
const SCROLLBACK = 20;
const seeded = { seed: 20270102, numRuns: 400 };

const style = fc
  .constantFrom(
    "0",
    "",
    "1",
    "2",
    "22",
    "3",
    "4",
    "7",
    "27",
    "9",
    "31",
    "39",
    "92",
    "44",
    "49",
    "105",
    "38;5;200",
    "48;2;1;2;3",
  )
  .map((codes) => `\x1b[${codes}m`);
const word = fc.constantFrom("a", "word ", "a-rather-long-word", "漢", "字字", "e\u0301", "🙂", " ");
const plain = fc.oneof(
  { arbitrary: word, weight: 3 },
  style,
  fc.constantFrom("\r\n", "\r\n", "\r\n", "\r", "\n", "\t", "\x1b[K", "\x1b[1G", "\x1b(B"),
);
const move = fc.tuple(fc.nat(6), fc.nat(13)).map(([row, column]) => `\x1b[${row};${column}H`);
const mode = fc
  .tuple(fc.constantFrom(1, 25, 1000, 1002, 1004, 1006, 1049, 2004), fc.constantFrom("h", "l"))
  .map(([number, set]) => `\x1b[?${number}${set}`);
const other = fc.constantFrom(
  "\x1b[J",
  "\x1b[2J",
  "\x1b[2;4r",
  "\x1b[r",
  "\x1bM",
  "\x1b[L",
  "\x1b[M",
  "\x1b=",
  "\x1b[5 q",
  "\x1b(0",
);
const anything = fc.oneof({ arbitrary: plain, weight: 6 }, move, mode, other);

function emulate(text, scrollback = SCROLLBACK) {
  const emulator = createEmulator(size, scrollback);
  emulator.core._inputHandler.parse(text);
  return emulator;
}

function styleOf(cell) {
  const attributes = [
    cell.isBold(),
    cell.isDim(),
    cell.isItalic(),
    cell.isUnderline(),
    cell.isInverse(),
    cell.isStrikethrough(),
  ];
  return [cell.getFgColor(), cell.getBgColor(), ...attributes.map(Boolean).map(Number)].join();
}

/** All that a user could see, and all that decides what later output and keys do. */
function look({ terminal, core }, history = SCROLLBACK) {
  const cells = (buffer, from) =>
    Array.from({ length: buffer.length - from }, (_, y) =>
      Array.from({ length: size.cols }, (_, x) => {
        const cell = buffer.getLine(from + y).getCell(x);
        // What a wide character leaves behind when it is overwritten or wraps is blank either way.
        const isCovered =
          x > 0 &&
          buffer
            .getLine(from + y)
            .getCell(x - 1)
            .getWidth() === 2;
        if (isCovered) return "";
        return cell.getChars() ? `${cell.getChars()} ${styleOf(cell)}` : `blank ${cell.getBgColor()}`;
      }),
    );
  const { normal, active } = terminal.buffer;
  const pen = core._inputHandler._curAttrData;
  return {
    normal: cells(normal, Math.max(0, normal.baseY - history)),
    active: [active.type, cells(active, active.baseY)],
    cursor: [
      Math.min(active.cursorX, size.cols - 1),
      active.cursorY,
      core.coreService.isCursorHidden,
      core.coreService.decPrivateModes.cursorStyle,
    ],
    margins: [core.buffer.scrollTop, core.buffer.scrollBottom],
    modes: [{ ...terminal.modes }, core.coreMouseService.activeEncoding, core._charsetService.charset],
    pen: styleOf(pen),
  };
}

test("a snapshot gives another terminal the same cells, cursor and modes, whatever it showed before", async () => {
  const programs = fc.array(anything, { maxLength: 120, size: "max" }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(programs, programs, (program, earlier) => {
      const original = emulate(program);
      const history = original.terminal.buffer.normal.baseY;
      expect(look(emulate(earlier + paint(original, true), 1000), history)).toEqual(look(original));
      expect(look(emulate(earlier + paint(original, false)), 0)).toEqual(look(original, 0));
    }),
    seeded,
  );
});

test("a cursor that waits to wrap still does after a snapshot", () => {
  const full = "x".repeat(size.cols);
  expect(look(emulate(`${paint(emulate(full), true)}y`))).toEqual(look(emulate(`${full}y`)));
});

test("skipping buried lines gives the same screen and scrollback as parsing them all", async () => {
  const flood = fc.array(plain, { minLength: 20, maxLength: 60 }).map((parts) => `${parts.join("")}\r\n`.repeat(40));
  const chunks = fc.array(fc.oneof({ arbitrary: flood, weight: 2 }, anything), { minLength: 4, maxLength: 14 });
  await fc.assert(
    fc.property(chunks, (output) => {
      const screen = new Screen(size, () => {}, SCROLLBACK);
      for (const chunk of output) screen.write(chunk);
      expect(screen.snapshot(true)).toBe(paint(emulate(output.join("")), true));
    }),
    { ...seeded, numRuns: 150 },
  );
});

test("output is passed on in whole sequences and without queries, however it is split", async () => {
  const queries = [
    "\x1b[6n",
    "\x1b[c",
    "\x1b[>c",
    "\x1b[?2004$p",
    "\x1b[>0q",
    "\x1b]11;?\x07",
    "\x1b]10;?\x1b\\",
    "\x1bP$qm\x1b\\",
    "\x1b[18t",
  ];
  const parts = fc.array(
    fc.oneof(anything, fc.constantFrom(...queries, "\x1b]0;title?\x07", "\x1b]8;;http://a/?\x1b\\")),
  );
  await fc.assert(
    fc.property(parts, fc.integer({ min: 1, max: 9 }), (output, step) => {
      const filter = new OutputFilter();
      const text = output.join("");
      const emulator = emulate("");
      let shown = "";
      for (let at = 0; at < text.length; at += step) {
        const { whole, forViewers } = filter.push(text.slice(at, at + step));
        emulator.core._inputHandler.parse(whole);
        expect(emulator.core._inputHandler._parser.currentState).toBe(0);
        shown += forViewers;
      }
      expect(shown).toBe(output.filter((part) => !queries.includes(part)).join(""));
    }),
    seeded,
  );
});

test("the log resumes from any offset that it has, and says which it has not", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(40_000), { minLength: 1, maxLength: 120, size: "max" }), fc.nat(), (lengths, pick) => {
      const log = new OutputLog();
      const chunks = lengths.map((length, index) => `${index}é`.repeat(length / 3));
      for (const chunk of chunks) log.append(chunk);
      const all = Buffer.from(chunks.join(""));
      const from = pick % (all.length + 1);
      expect(log.has(from)).toBe(all.length - from <= 1024 * 1024);
      if (!log.has(from)) return;
      const pieces = [];
      for (let offset = from; offset < log.end; offset += pieces.at(-1).length) pieces.push(log.read(offset));
      expect(Buffer.concat(pieces).equals(all.subarray(from))).toBe(true);
    }),
    { ...seeded, numRuns: 30 },
  );
});
