import { hash, randomUUID } from "node:crypto";

/**
 * A short id, such as `t-3f9a1c20b4`. Made from a mutation's key, it lets a repeat of that mutation find what the
 * first run made.
 */
export function makeId(prefix: string, key: string = randomUUID()): string {
  return `${prefix}-${hash("sha256", key).slice(0, 10)}`;
}
