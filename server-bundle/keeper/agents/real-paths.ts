import { isAbsolute, resolve } from "node:path";
import { followSymlinks } from "../../host/paths.ts";

/**
 * The real paths that a path from an agent may refer to, whether or not it exists yet. A program may normalize
 * `link/..` itself or leave that to the kernel, so both results are given. Null stands for one that cannot be resolved.
 */
export function realPaths(path: string, cwd: string): Promise<(string | null)[]> {
  // Treat `~`, `@` and URLs as unresolvable, because each agent expands them in its own way.
  if (/^([~@]|\w+:\/\/)/.test(path)) return Promise.resolve([null]);
  const readings = new Set([resolve(cwd, path), isAbsolute(path) ? path : `${cwd}/${path}`]);
  return Promise.all([...readings].map((reading) => followSymlinks(reading).catch(() => null)));
}
