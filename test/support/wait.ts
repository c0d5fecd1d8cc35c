import { setTimeout as sleep } from "node:timers/promises";

export interface WaitOptions {
  readonly timeoutMs?: number;
  /** What there was in place of what was wanted, for the error. */
  readonly evidence?: () => string | Promise<string>;
}

/** Long enough for a cold install on a loaded machine, and shorter than a test's own limit, so this error shows. */
const defaultTimeoutMs = 120_000;

/** Resolves with the first truthy value of `check`. If `check` throws, so does this. */
export async function waitFor<T>(
  what: string,
  check: () => T | Promise<T>,
  { timeoutMs = defaultTimeoutMs, evidence }: WaitOptions = {},
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.5, 400)) {
    const value = await check();
    if (value) return value as NonNullable<Exclude<T, false>>;
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}.\n${(await evidence?.()) ?? ""}`);
    await sleep(pauseMs);
  }
}
