import type { Duplex } from "node:stream";

/** Pipes two streams into each other. Each direction can end separately. If one stream breaks, both are destroyed. */
export function splice(one: Duplex, other: Duplex): void {
  pipeOneWay(one, other);
  pipeOneWay(other, one);
}

function pipeOneWay(from: Duplex, to: Duplex): void {
  const onClose = () => {
    // After a clean end, let the other stream flush what it has been given.
    if (from.readableEnded && !to.writableFinished) to.once("finish", () => to.destroy());
    else to.destroy();
  };
  from.on("error", () => {});
  if (from.destroyed) onClose();
  else from.once("close", onClose).pipe(to);
}
