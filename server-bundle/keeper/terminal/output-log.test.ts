import * as fc from "fast-check";
import { expect, test } from "vitest";
import { OutputLog } from "./output-log.ts";

test("the log resumes from any offset that it has, and says which it has not", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(40_000), { minLength: 1, maxLength: 120, size: "max" }), fc.nat(), (lengths, pick) => {
      const log = new OutputLog();
      const chunks = lengths.map((length, index) => `${index}é`.repeat(length / 3));
      for (const [index, chunk] of chunks.entries()) {
        log.append(chunk);
        // As if the terminal went quiet now and then.
        for (let pieces = index % 7 === 0 ? pick % 30 : 0; pieces > 0; pieces--) log.packOnePiece();
      }
      const all = Buffer.from(chunks.join(""));
      const from = pick % (all.length + 1);
      expect(log.has(from)).toBe(all.length - from <= 1024 * 1024);
      if (!log.has(from)) return;
      const pieces = [];
      for (let offset = from; offset < log.end; offset += pieces.at(-1).length) pieces.push(log.read(offset));
      expect(Buffer.concat(pieces).equals(all.subarray(from))).toBe(true);
    }),
    { seed: 20270102, numRuns: 30 },
  );
});

test("a quiet log is compressed, and a cleared one holds nothing", () => {
  const log = new OutputLog();
  for (let line = 0; line < 30_000; line++) log.append(`${String(line).padStart(70, "0")}\r\n`);
  while (log.packOnePiece());
  expect(log.has(log.end - 1024 * 1024)).toBe(true);
  expect(log.memoryBytes).toBeLessThan(128 * 1024);
  log.clear();
  expect(log.memoryBytes).toBe(0);
});
