import { VibexError } from "#protocol/errors.ts";
import { HEARTBEAT_INTERVAL_MS, HEARTBEAT_TIMEOUT_MS } from "#protocol/limits.ts";
import type { Wire } from "#protocol/wire/wire.ts";
import { sleep } from "../async/sleep.ts";

/** After a sleep or a change of network the old link is most likely dead, so it is given less time. */
const SHORT_TIMEOUT_MS = 2_000;

/** Closes a connection that has gone silent. Returns a function that pings at once, with the short timeout. */
export function watchHeartbeat(wire: Wire, onRoundTrip: (milliseconds: number) => void): () => void {
  const timers = new Set<ReturnType<typeof setTimeout>>();
  let roundTrip = 0;
  let lastBeatAt = Date.now();
  const ping = (timeoutMs: number): void => {
    if (wire.reason) return;
    const sentAt = performance.now();
    const closeIfSilent = async (): Promise<void> => {
      // If this process was busy, the reply may be waiting unread. Wait for one more timer, so that it is read first.
      await sleep(1);
      if (wire.lastReceivedAt < sentAt) wire.close(new VibexError("server_unresponsive"));
    };
    const timer = setTimeout(() => void closeIfSilent(), timeoutMs + 2 * roundTrip);
    timers.add(timer);
    wire.ping((milliseconds) => {
      clearTimeout(timer);
      timers.delete(timer);
      roundTrip = milliseconds;
      onRoundTrip(milliseconds);
    });
  };
  const beat = setInterval(() => {
    // Detect sleep by the wall clock, which keeps running while the computer sleeps. Timers do not.
    const hasSlept = Date.now() - lastBeatAt > 3 * HEARTBEAT_INTERVAL_MS;
    lastBeatAt = Date.now();
    ping(hasSlept ? SHORT_TIMEOUT_MS : HEARTBEAT_TIMEOUT_MS);
  }, HEARTBEAT_INTERVAL_MS);
  void wire.closed.then(() => {
    clearInterval(beat);
    for (const timer of timers) clearTimeout(timer);
  });
  ping(HEARTBEAT_TIMEOUT_MS);
  return () => ping(SHORT_TIMEOUT_MS);
}
