import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { GitStatus } from "#protocol/contract/git.ts";
import { VibexError } from "#protocol/errors.ts";

/**
 * The files that show which operation is in progress. The order matters: a rebase that stops on a merge has the files
 * of both.
 */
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

/** Whether Git for Windows wrote this path: it has a drive, or leads to WSL as a share. Newer Gits put a folder first. */
export function isWindowsPath(path: string): boolean {
  return /(^|\/)[a-z]:[/\\]|^\/+wsl(\$|\.localhost)\//i.test(path);
}

/**
 * Throws a clear error for a worktree whose repository is gone. Git's own message, "not a repository", is misleading
 * there.
 */
export function requireLinked(root: string): void {
  if (!existsSync(join(root, ".git"))) return;
  const folder = gitFolder(root);
  if (existsSync(folder)) return;
  if (isWindowsPath(folder)) {
    throw new VibexError(
      "worktree_unlinked",
      `${root} was made by Git for Windows, whose paths this Git cannot follow.`,
      {
        remedy: { id: "remake_worktree_in_distro" },
      },
    );
  }
  throw new VibexError("worktree_unlinked", `${root} belongs to a repository that is no longer at ${folder}.`);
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
