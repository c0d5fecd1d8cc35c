import { readFileSync } from "node:fs";

/** Like ssh, skips a key or a known_hosts file that cannot be read, whatever the reason. */
export function readIfReadable(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}
