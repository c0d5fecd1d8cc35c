import { globSync } from "node:fs";
import { ROOT } from "./launcher/stamp.cjs";

/** The project's own files that match, from its root and with forward slashes. */
export function projectFiles(...patterns: string[]): string[] {
  return globSync(patterns, { cwd: ROOT, exclude: ["**/node_modules", "dist", "release", "test-results"] })
    .map((path) => path.replaceAll("\\", "/"))
    .sort();
}
