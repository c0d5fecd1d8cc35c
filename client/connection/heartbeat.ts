import { VibexError } from "#protocol/errors.ts";
import { HEARTBEAT_INTERVAL_MS, HEARTBEAT_TIMEOUT_MS } from "#protocol/limits.ts";
import type { Wire } from "#protocol/wire/wire.ts";

/** After a sleep or a change of network the old link is most likely dead, and is given less time. */
const SUSPICIOUS_TIMEOUT_MS = 2_000;

/** Closes a connection that has gone silent. Gives a function that asks at once, and impatiently. */
export function watchPulse(wire: Wire, onRoundTrip: (milliseconds: number) => void): () => void {
  let roundTrip = 0;
  let lastBeatAt = Date.now();
  const ask = (timeoutMs: number): void => {
    const askedAt = performance.now();
    // One more turn of the loop, in case the reply has been waiting for a busy process to read it.
    const judge = (): void => {
      if (wire.lastReceivedAt < askedAt) wire.close(new VibexError("server_unresponsive"));
    };
    const timer = setTimeout(() => setImmediate(judge), timeoutMs + 2 * roundTrip).unref();
    wire.ping((milliseconds) => {
      clearTimeout(timer);
      roundTrip = milliseconds;
      onRoundTrip(milliseconds);
    });
  };
  const beat = setInterval(() => {
    // Timers stand still while the computer sleeps, and the wall clock does not.
    const hasSlept = Date.now() - lastBeatAt > 3 * HEARTBEAT_INTERVAL_MS;
    lastBeatAt = Date.now();
    ask(hasSlept ? SUSPICIOUS_TIMEOUT_MS : HEARTBEAT_TIMEOUT_MS);
  }, HEARTBEAT_INTERVAL_MS);
  void wire.closed.then(() => clearInterval(beat));
  ask(HEARTBEAT_TIMEOUT_MS);
  return () => ask(SUSPICIOUS_TIMEOUT_MS);
}
