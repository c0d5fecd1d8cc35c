import { isAbsolute, resolve } from "node:path";
import { followSymlinks } from "../../host/paths.ts";

/**
 * Where a path that an agent names can lead, whether or not it exists yet. A program may tidy `link/..` away before
 * the kernel sees it, or may not, so both readings count. Null where it cannot be told.
 */
export function realPaths(path: string, cwd: string): Promise<(string | null)[]> {
  // Agents expand these in ways of their own.
  if (/^([~@]|\w+:\/\/)/.test(path)) return Promise.resolve([null]);
  const readings = new Set([resolve(cwd, path), isAbsolute(path) ? path : `${cwd}/${path}`]);
  return Promise.all([...readings].map((reading) => followSymlinks(reading).catch(() => null)));
}
