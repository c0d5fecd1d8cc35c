import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { hasCode, VibexError } from "#protocol/errors.ts";

/** As many links as Linux follows in one path. */
const MAX_LINKS = 40;

/** The real path of what a path names, which need not exist. Refuses one outside the root. */
export async function confine(root: string, path: string): Promise<string> {
  const [realRoot, real] = await Promise.all([realpath(root), follow(from(root, path))]);
  const way = relative(realRoot, real);
  if (way === ".." || way.startsWith(`..${sep}`)) {
    throw new VibexError("outside_workspace", `${JSON.stringify(path)} leads out of the workspace.`);
  }
  return real;
}

/** As `confine`, for acting on an entry itself: a link at the end is not followed, and the root is refused. */
export async function confineEntry(root: string, path: string): Promise<string> {
  const name = basename(path);
  if (["", ".", ".."].includes(name) || relative(root, from(root, path)) === "") {
    throw new VibexError("invalid_input", `${JSON.stringify(path)} does not name an entry of the workspace.`);
  }
  return join(await confine(root, dirname(path)), name);
}

/** Leaves each `..` for the system, which takes it from where a link led. `path.resolve` would drop it first. */
function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}${sep}${path}`;
}

/** `realpath` for a path whose end is missing, or is a link to something missing. */
export async function follow(path: string, budget = { links: MAX_LINKS }): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
    const folder = await follow(dirname(path), budget);
    const entry = join(folder, basename(path));
    const target = await readlink(entry).catch(() => undefined);
    if (target === undefined) return entry;
    if (--budget.links < 0) throw error;
    return follow(from(folder, target), budget);
  }
}
