import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { GitStatus } from "#protocol/contract/git.ts";

/** In order: a rebase that stops on a merge has both marks. */
const OPERATION_MARKS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
] as const;

/** Where Git keeps a working tree's own state. In a linked worktree or a submodule, `.git` is a file that says so. */
export function gitFolder(root: string): string {
  const entry = join(root, ".git");
  if (statSync(entry).isDirectory()) return entry;
  return resolve(root, readFileSync(entry, "utf8").replace(/^gitdir: |\r?\n$/g, ""));
}

/** Read without starting Git, so that listing many workspaces costs nothing. */
export function checkedOutBranch(root: string): string | null {
  try {
    // Where refs are kept in a reftable, HEAD names the impossible branch `.invalid`.
    return /^ref: refs\/heads\/([^.].*)/.exec(readFileSync(join(gitFolder(root), "HEAD"), "utf8"))?.[1] ?? null;
  } catch {
    return null;
  }
}

export function operationUnderWay(root: string): GitStatus["operation"] {
  const folder = gitFolder(root);
  return OPERATION_MARKS.find(([mark]) => existsSync(join(folder, mark)))?.[1] ?? null;
}
