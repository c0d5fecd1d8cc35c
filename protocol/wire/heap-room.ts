/** Only a fast link carries frames of this size. */
const BULK_FRAME_BYTES = 32 * 1024;
const CALM_MS = 2_000;
const ROOM_BYTES = 128 * 2 ** 20;

/** As much of Node's `process` as this needs. */
interface NodeProcess {
  getBuiltinModule(name: "node:v8"): {
    setFlagsFromString(flags: string): void;
    getHeapStatistics(): { used_heap_size: number };
  };
  getBuiltinModule(name: "node:vm"): { runInNewContext(code: string): unknown };
}

let onBulk: (() => void) | undefined;

/**
 * V8 counts up to 32 MB of spent buffers against the heap's limit. With a heap as small as ours, bulk data would set
 * off one full collection after another, which cost more than all the rest of its way. So the limit may grow while
 * such data flows, and one collection afterwards takes the room back.
 *
 * `--no-incremental-marking` is no cure: Node can then deadlock as it exits.
 *
 * For a process of our own to call once: the setting is the whole process's.
 */
export function makeHeapRoomForBulk(process: NodeProcess): void {
  let calm: ReturnType<typeof setTimeout> | undefined;
  onBulk = () => {
    const v8 = process.getBuiltinModule("node:v8");
    if (!calm) {
      const percent = Math.ceil((100 * ROOM_BYTES) / v8.getHeapStatistics().used_heap_size);
      v8.setFlagsFromString(`--heap-growing-percent=${percent}`);
    }
    clearTimeout(calm);
    calm = setTimeout(() => {
      calm = undefined;
      v8.setFlagsFromString("--heap-growing-percent=0 --expose-gc");
      process.getBuiltinModule("node:vm").runInNewContext("gc()");
      // Code that was cached under the usual flags is of use only under those.
      v8.setFlagsFromString("--no-expose-gc");
    }, CALM_MS);
  };
}

export function noteFrame(bytes: number): void {
  if (bytes >= BULK_FRAME_BYTES) onBulk?.();
}
