import { execa } from "execa";
import { expect, test } from "vitest";

/** Makes dead buffers as a bulk stream does, and reports the collections and the flags that were set. */
const program = `
  import { constants, PerformanceObserver } from "node:perf_hooks";
  import { setImmediate, setTimeout } from "node:timers/promises";
  import { makeHeapRoomForBulk } from ${JSON.stringify(import.meta.resolve("./heap-room.ts"))};
  const v8 = process.getBuiltinModule("node:v8");
  const { setFlagsFromString } = v8;
  const flags = [];
  v8.setFlagsFromString = (flag) => setFlagsFromString(flags[flags.push(flag) - 1]);
  // With no limit on the gap, so that a busy machine changes nothing.
  if (process.argv[1] === "with") makeHeapRoomForBulk({ busyGapMs: Infinity });
  let full = 0;
  new PerformanceObserver((list) => {
    full += list.getEntries().filter(({ detail }) => detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR).length;
  }).observe({ entryTypes: ["gc"] });
  const inFlight = [];
  for (let count = 0; count < 16_000; count++) {
    inFlight[count % 128] = [Buffer.allocUnsafeSlow(64 * 1024), new Array(2000).fill(count)];
    await setImmediate();
  }
  const during = full;
  while (flags.length % 2 === 1) await setTimeout(50);
  console.log(JSON.stringify({ full: during, flags }));
`;

async function run(mode) {
  const flags = ["--max-semi-space-size=2", "--expose-gc", "--input-type=module"];
  return JSON.parse((await execa(process.execPath, [...flags, "-e", program, mode])).stdout);
}

test("bulk data causes far fewer full collections, and the room is taken back afterwards", async () => {
  const [without, withRoom] = [await run("without"), await run("with")];
  expect(withRoom.full).toBeLessThan(without.full / 2);
  expect(withRoom.flags.at(-1)).toBe("--heap-growing-percent=0");
});
