import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { hasCode } from "#protocol/errors.ts";

/** As many symlinks as Linux follows in one path. */
const MAX_LINKS = 40;

/** Like `realpath`, but the end of the path may be missing, or may be a symlink to something missing. */
export async function followSymlinks(path: string, budget = { links: MAX_LINKS }): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
    const folder = await followSymlinks(dirname(path), budget);
    const entry = join(folder, basename(path));
    const target = await readlink(entry).catch(() => undefined);
    if (target === undefined) return entry;
    if (--budget.links < 0) throw error;
    return followSymlinks(joinUnresolved(folder, target), budget);
  }
}

/** Joins without removing `..`, which the kernel applies after following symlinks. `path.resolve` would apply it before. */
export function joinUnresolved(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}${sep}${path}`;
}

/** Whether `path` is `folder` or lies inside it. Both must be absolute and normalized. */
export function isWithin(folder: string, path: string): boolean {
  return `${path}/`.startsWith(join(folder, "/"));
}
