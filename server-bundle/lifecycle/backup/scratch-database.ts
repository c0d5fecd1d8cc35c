import type { Layout } from "../../host/layout.ts";
import { removeDatabase } from "../database-files.ts";

/** A free name beside the database, for whoever holds the lifecycle lock. What a killed holder left there goes. */
export function scratchDatabase({ database }: Layout): { readonly path: string } & Disposable {
  const path = `${database}.scratch`;
  removeDatabase(path);
  return { path, [Symbol.dispose]: () => removeDatabase(path) };
}
