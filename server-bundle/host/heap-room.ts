import { constants, PerformanceObserver } from "node:perf_hooks";

/** Two full collections this close together mean that bulk data is flowing. */
const BUSY_GAP_MS = 500;
const CHECK_INTERVAL_MS = 2_000;
/** The flow has ended when a check finds fewer collections than this, of any kind, since the last check. */
const BUSY_COLLECTIONS = 10;
const ROOM_BYTES = 128 * 2 ** 20;

export interface HeapRoomOptions {
  /** Whether the process can afford the room now. By default it always can. */
  readonly isAllowed?: () => boolean;
  readonly busyGapMs?: number;
}

/**
 * Lets the heap grow while bulk data flows, and takes the room back afterwards.
 *
 * V8 counts up to 32 MB of dead buffers against the heap's limit. With a heap as small as ours, bulk data would cause
 * one full collection after another. docs/performance.md has the gain. A fixed larger limit recovers only part of it
 * and lets an idle process keep its garbage, and with `--no-incremental-marking` Node can deadlock as it exits.
 *
 * Changing a V8 flag at run time is safe only for a known V8, so this is for hosts alone, whose Node version is pinned.
 */
export function makeHeapRoomForBulk({ isAllowed = () => true, busyGapMs = BUSY_GAP_MS }: HeapRoomOptions = {}): void {
  let lastFullAt = Number.NEGATIVE_INFINITY;
  let collections = 0;
  let check: NodeJS.Timeout | undefined;

  new PerformanceObserver((list) => {
    for (const entry of list.getEntries()) {
      // Node documents this `detail` for `gc` entries, but the list's type is the general one for any entry.
      const { kind, flags } = (entry as unknown as { detail: { kind: number; flags: number } }).detail;
      collections++;
      if (kind !== constants.NODE_PERFORMANCE_GC_MAJOR || flags & constants.NODE_PERFORMANCE_GC_FLAGS_FORCED) continue;
      if (!check && entry.startTime - lastFullAt < busyGapMs && isAllowed()) giveRoom();
      lastFullAt = entry.startTime;
    }
  }).observe({ entryTypes: ["gc"] });

  function giveRoom(): void {
    setGrowth(Math.ceil((100 * ROOM_BYTES) / process.memoryUsage().heapUsed));
    collections = 0;
    check = setInterval(takeBackIfCalm, CHECK_INTERVAL_MS).unref();
  }

  function takeBackIfCalm(): void {
    const isCalm = collections < BUSY_COLLECTIONS || !isAllowed();
    collections = 0;
    if (!isCalm) return;
    clearInterval(check);
    check = undefined;
    setGrowth(0);
    // V8 sets a new limit only after a full collection. The launch script exposes this function.
    globalThis.gc?.();
  }
}

/** Zero is V8's default. The module is loaded only now, so that an idle process does not pay for it. */
function setGrowth(percent: number): void {
  process.getBuiltinModule("node:v8").setFlagsFromString(`--heap-growing-percent=${percent}`);
}
