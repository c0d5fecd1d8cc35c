import { readFileSync } from "node:fs";

/** ssh passes over a key or a known_hosts file that it cannot read, whatever the reason. */
export function readIfReadable(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}
