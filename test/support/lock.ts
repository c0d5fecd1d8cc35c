import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { testCache } from "./folders.ts";

/** Waits until no other process of this user holds the lock of this name. A dead holder's lock lapses. */
export async function takeLock(name: string): Promise<AsyncDisposable> {
  await mkdir(testCache, { recursive: true });
  const release = await lockfile.lock(join(testCache, name), {
    realpath: false,
    stale: 60_000,
    retries: { retries: 4000, factor: 1, minTimeout: 250 },
  });
  return { [Symbol.asyncDispose]: release };
}
