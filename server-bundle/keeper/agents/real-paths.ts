import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { hasCode } from "#protocol/errors.ts";

const MAX_LINKS = 40;

/**
 * Where a path that an agent names can lead, whether or not it exists yet. A program may tidy `link/..` away before
 * the kernel sees it, or may not, so both readings count. Null where it cannot be told.
 */
export function realPaths(path: string, cwd: string): Promise<(string | null)[]> {
  // Agents expand these in ways of their own.
  if (/^([~@]|\w+:\/\/)/.test(path)) return Promise.resolve([null]);
  const readings = new Set([resolve(cwd, path), isAbsolute(path) ? path : `${cwd}/${path}`]);
  return Promise.all([...readings].map((reading) => follow(reading, MAX_LINKS).catch(() => null)));
}

async function follow(path: string, links: number): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!hasCode(error, "ENOENT") || links === 0 || basename(path) === "..") throw error;
  }
  const folder = await follow(dirname(path), links);
  const entry = join(folder, basename(path));
  // Writing to a link whose target is missing makes the target.
  const target = await readlink(entry).catch(() => undefined);
  return target === undefined ? entry : follow(isAbsolute(target) ? target : `${folder}/${target}`, links - 1);
}
