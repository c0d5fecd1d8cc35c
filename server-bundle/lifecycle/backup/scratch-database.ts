import type { Layout } from "../../host/layout.ts";
import { removeDatabase } from "../database-files.ts";

/**
 * A path for a temporary database. Hold the lifecycle lock while using it. Files that a killed process left there are
 * removed first.
 */
export function scratchDatabase({ database }: Layout): { readonly path: string } & Disposable {
  const path = `${database}.scratch`;
  removeDatabase(path);
  return { path, [Symbol.dispose]: () => removeDatabase(path) };
}
