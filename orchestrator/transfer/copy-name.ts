import { basename } from "node:path";

/** The name that a copy of this path gets. As in `cp`, `folder/.` means the folder's contents and has no name. */
export function ownName(path: string): string {
  const name = basename(path);
  return name === "." || name === ".." ? "" : name;
}

/** Like `ownName`, but never `~`. Running `rm -r ~` on a copy with that name would delete the home folder. */
export function nameOnHost(path: string): string {
  return /^~\/*$/.test(path) ? "" : ownName(path);
}
