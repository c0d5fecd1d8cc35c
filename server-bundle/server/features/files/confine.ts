import { realpath } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import { followSymlinks, joinUnresolved } from "../../../host/paths.ts";

/** The real path of what a path names, which need not exist. Refuses one outside the root. */
export async function confine(root: string, path: string): Promise<string> {
  const [realRoot, real] = await Promise.all([realpath(root), followSymlinks(joinUnresolved(root, path))]);
  const way = relative(realRoot, real);
  if (way === ".." || way.startsWith(`..${sep}`)) {
    throw new VibexError("outside_workspace", `${JSON.stringify(path)} leads out of the workspace.`);
  }
  return real;
}

/** As `confine`, for acting on an entry itself: a link at the end is not followed, and the root is refused. */
export async function confineEntry(root: string, path: string): Promise<string> {
  const name = basename(path);
  if (["", ".", ".."].includes(name) || relative(root, joinUnresolved(root, path)) === "") {
    throw new VibexError("invalid_input", `${JSON.stringify(path)} does not name an entry of the workspace.`);
  }
  return join(await confine(root, dirname(path)), name);
}
