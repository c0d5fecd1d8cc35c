import { basename } from "node:path";

/** What a copy of this path is called. `folder/.` has no name of its own: it stands for what the folder holds. */
export function ownName(path: string): string {
  const name = basename(path);
  return name === "." || name === ".." ? "" : name;
}

/** Never `~`: whoever later ran `rm -r ~` on such a copy would delete their home folder. */
export function nameOnHost(path: string): string {
  return /^~\/*$/.test(path) ? "" : ownName(path);
}
