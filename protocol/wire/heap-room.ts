/** Only a fast link carries frames of this size. */
const BULK_FRAME_BYTES = 32 * 1024;
const CALM_MS = 2_000;

let onBulk: (() => void) | undefined;

/**
 * V8 counts up to 32 MB of spent buffers against the heap's limit. With a heap as small as ours, bulk data would set
 * off one full collection after another, which cost more than all the rest of its way. So the limit may grow while
 * such data flows, and only then, or garbage would pile up in a process that lives for months.
 *
 * `--no-incremental-marking` is no cure: Node can then deadlock as it exits.
 *
 * For a process of our own to call once: the setting is the whole process's.
 */
export function makeHeapRoomForBulk(setV8Flags: (flags: string) => void): void {
  let calm: ReturnType<typeof setTimeout> | undefined;
  onBulk = () => {
    if (!calm) setV8Flags("--heap-growing-percent=1000");
    clearTimeout(calm);
    calm = setTimeout(() => {
      calm = undefined;
      setV8Flags("--heap-growing-percent=0");
    }, CALM_MS);
  };
}

export function noteFrame(bytes: number): void {
  if (bytes >= BULK_FRAME_BYTES) onBulk?.();
}
