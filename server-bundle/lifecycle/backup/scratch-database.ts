import { rmSync } from "node:fs";
import type { Layout } from "../../layout.ts";

/** A free name beside the database, for whoever holds the lifecycle lock. What a killed holder left there goes. */
export function scratchDatabase({ database }: Layout): { readonly path: string } & Disposable {
  const path = `${database}.scratch`;
  const clear = (): void => {
    for (const suffix of ["", "-journal", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
  };
  clear();
  return { path, [Symbol.dispose]: clear };
}
