import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { VibexError } from "#protocol/errors.ts";

export interface Task {
  /** Why the last run for this key failed. It is cleared when the next run starts. */
  readonly error: VibexError | undefined;
  /** Aborts the current run and starts another. */
  readonly reload: () => void;
}

/**
 * Runs long-lived work, such as reading a stream, for as long as the view is mounted. The run is aborted and started
 * again when `key` or `generation` changes, and nothing runs while either is undefined.
 */
export function useTask(
  key: string | undefined,
  generation: number | undefined,
  run: (signal: AbortSignal) => Promise<void>,
): Task {
  const [failure, setFailure] = useState<{ key: string; error: VibexError }>();
  const [reloads, setReloads] = useState(0);
  const start = useEffectEvent(run);
  useEffect(() => {
    if (key === undefined || generation === undefined) return;
    const controller = new AbortController();
    setFailure(undefined);
    start(controller.signal).catch((error: unknown) => {
      if (!controller.signal.aborted) setFailure({ key, error: VibexError.from(error) });
    });
    return () => controller.abort();
  }, [key, generation, reloads]);
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  return { error: failure?.key === key ? failure?.error : undefined, reload };
}
