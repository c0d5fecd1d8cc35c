import { expect, test } from "vitest";
import { Pacer } from "./pacer.ts";

/** Sends flat out, on a clock of its own, through a bottleneck with an endless queue in front of it. */
function simulate({ roundTripMs, bytesPerMs }, seconds = 25) {
  const pacer = new Pacer();
  const echoes = [];
  const waits = [];
  let freeAt = 0;
  let delivered = 0;
  for (let now = 0; now < seconds * 1000; ) {
    while (pacer.hasRoom) {
      const bytes = pacer.frameBytes;
      freeAt = Math.max(freeAt, now) + bytes / bytesPerMs;
      if (now > 3000) [delivered] = [delivered + bytes, waits.push(freeAt - now)];
      if (!pacer.sent(bytes)) continue;
      pacer.marked(now);
      echoes.push(freeAt + roundTripMs);
    }
    now = echoes.shift();
    pacer.echoed(now);
  }
  return {
    use: delivered / bytesPerMs / ((seconds - 3) * 1000),
    wait: waits.toSorted((a, b) => a - b)[Math.floor(waits.length * 0.95)],
  };
}

test.each([
  { roundTripMs: 100, bytesPerMs: 2500 },
  { roundTripMs: 20, bytesPerMs: 12_500 },
  { roundTripMs: 200, bytesPerMs: 50_000 },
  { roundTripMs: 1, bytesPerMs: 100_000 },
])("fills a link of $roundTripMs ms and $bytesPerMs kB/s while keeping its queue short", (shape) => {
  const { use, wait } = simulate(shape);
  expect(use).toBeGreaterThan(0.9);
  expect(wait).toBeLessThan(45);
});
