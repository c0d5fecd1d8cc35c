const QUIET_MS = 2_000;
const WORTHWHILE_GROWTH_BYTES = 4 * 2 ** 20;

let timer: NodeJS.Timeout | undefined;
let residentAfterLast = process.memoryUsage.rss();
let hasWorkEnded = false;

/**
 * Gives garbage back to the system once a burst of work is over. Left to itself, V8 keeps tens of megabytes for as
 * long as the keeper stays idle. A collection pauses the keeper for some milliseconds, so it must be worth that.
 */
export function collectGarbageSoon(reason: "work ended" | "output stopped"): void {
  hasWorkEnded ||= reason === "work ended";
  timer = timer?.refresh() ?? setTimeout(collect, QUIET_MS).unref();
}

function collect(): void {
  if (!hasWorkEnded && process.memoryUsage.rss() - residentAfterLast < WORTHWHILE_GROWTH_BYTES) return;
  // The launch script exposes this. Only this kind of collection also shrinks the heap.
  globalThis.gc?.({ type: "major", execution: "sync", flavor: "last-resort" });
  residentAfterLast = process.memoryUsage.rss();
  hasWorkEnded = false;
}
