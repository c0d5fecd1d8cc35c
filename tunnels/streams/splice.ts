import type { Duplex } from "node:stream";

/** Joins two streams. Each direction ends by itself, and a stream that breaks takes the other with it. */
export function splice(one: Duplex, other: Duplex): void {
  carry(one, other);
  carry(other, one);
}

function carry(from: Duplex, to: Duplex): void {
  const onGone = () => {
    // After a clean end, what was read is still delivered.
    if (from.readableEnded && !to.writableFinished) to.once("finish", () => to.destroy());
    else to.destroy();
  };
  from.on("error", () => {});
  if (from.destroyed) onGone();
  else from.once("close", onGone).pipe(to);
}
