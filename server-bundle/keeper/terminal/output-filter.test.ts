import * as fc from "fast-check";
import { expect, test } from "vitest";
import { paintable } from "#test/support/terminal-output.ts";
import { Emulator } from "../../parser/screen/emulator.ts";
import { OutputFilter } from "./output-filter.ts";

const seeded = { seed: 20270102, numRuns: 400 };

function filterInSteps(text, step) {
  const filter = new OutputFilter();
  const pieces = Array.from({ length: Math.ceil(text.length / step) }, (_, index) =>
    filter.push(text.slice(index * step, (index + 1) * step)),
  );
  const joined = (field) => pieces.map((piece) => piece[field]).join("");
  return { forScreen: joined("forScreen"), forViewers: joined("forViewers") };
}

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
    fc.oneof(paintable, fc.constantFrom(...queries, "\x1b]0;title?\x07", "\x1b]8;;http://a/?\x1b\\")),
  );
  await fc.assert(
    fc.property(parts, fc.integer({ min: 1, max: 9 }), (output, step) => {
      const filter = new OutputFilter();
      const text = output.join("");
      const emulator = new Emulator({ cols: 12, rows: 5 });
      let shown = "";
      for (let at = 0; at < text.length; at += step) {
        const { forScreen, forViewers } = filter.push(text.slice(at, at + step));
        emulator.parse(forScreen);
        expect(emulator.isBetweenSequences).toBe(true);
        shown += forViewers;
      }
      expect(shown).toBe(output.filter((part) => !queries.includes(part)).join(""));
    }),
    seeded,
  );
});

test.each([
  ["\x1b[2000000000S", "\x1b[1000S"],
  ["\x1b[2000000000\rS", "\r\x1b[1000S"],
  ["\x1b\n[20\x7f0000\x070000;1L", "\n\x7f\x07\x1b[1000L"],
  ["\x9b0002000000000b", "\x1b[1000b"],
  ["\x1b[0000005S", "\x1b[0000005S"],
])("the count in %j is limited for viewers, however it is split", (sequence, limited) => {
  for (const step of [1, 3, 100]) expect(filterInSteps(`a${sequence}b`, step).forViewers).toBe(`a${limited}b`);
});

test.each(["\x07", "\x1b\\"])("a very long string that ends in %j reaches viewers and not the screen", (end) => {
  const text = `before\x1b]1337;${"x".repeat(200_000)}${end}after`;
  const { forScreen, forViewers } = filterInSteps(text, 4096);
  expect(forViewers).toBe(text);
  expect(forScreen.replace("\x1b\\", "")).toBe("beforeafter");
});
