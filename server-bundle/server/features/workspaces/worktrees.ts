import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { requireCommit } from "../git/diff.ts";
import type { Git } from "../git/git.ts";
import { gitFolder, isWindowsPath } from "../git/git-folder.ts";
import { listBranches, requireBranchName } from "../git/history.ts";
import { firstFree } from "./folders.ts";

/** Worktrees go in a visible folder under home, because they are the user's work. Uninstalling never touches them. */
const WORKTREES_FOLDER = "vibex-worktrees";

export interface Worktree {
  readonly path: string;
  readonly head: string;
  readonly branch: string | null;
  /** False for the repository's main working tree, and for the project's own root. */
  readonly isLinked: boolean;
  readonly isPresent: boolean;
}

export interface BranchRequest {
  readonly branch: string;
  readonly from?: string;
  /** Where to put a new worktree, if that is free. */
  readonly preferredPath: string;
  /** Whether an earlier attempt may have been cut short. */
  readonly isRepeat: boolean;
}

export async function listWorktrees(root: Git): Promise<Worktree[]> {
  // A path may hold a line end, and `-z` came only with Git 2.36.
  const entry = /^worktree (.*?)\n(?:bare|HEAD (\w+)\n(?:branch refs\/heads\/([^\n]+)|detached))$/gms;
  const printed = await root.text(["worktree", "list", "--porcelain"]);
  return [...printed.matchAll(entry)].map(([, path = "", head = "", branch = null], index) => ({
    path,
    head,
    branch,
    isLinked: index > 0 && path !== root.cwd,
    isPresent: existsSync(join(path, ".git")),
  }));
}

export function defaultWorktreePath(home: string, project: string, workspace: string): string {
  const folder = (name: string): string =>
    /[\p{L}\p{N}].{0,59}/u.exec(name.replaceAll(/[^\p{L}\p{M}\p{N}._-]+/gu, "-"))?.[0] ?? "work";
  return join(home, WORKTREES_FOLDER, folder(project), folder(workspace));
}

/** Why a worktree is locked, if it is. */
export function lockOn(path: string): string | undefined {
  const file = join(gitFolder(path), "locked");
  return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
}

/** The worktree that has a branch checked out. The branch and the worktree are made if need be. */
export async function worktreeFor(root: Git, request: BranchRequest): Promise<{ path: string; warning?: string }> {
  const { branch, preferredPath, isRepeat } = request;
  await requireBranchName(root, branch);
  const worktrees = await listWorktrees(root);
  const checkouts = worktrees.filter((worktree) => worktree.branch === branch);
  const checkout = checkouts.find(({ isLinked, isPresent }) => isPresent || !isLinked);
  if (checkout && !checkout.isLinked) {
    throw new VibexError("folder_taken", `Branch ${branch} is checked out at ${checkout.path}.`, {
      next: "Work in the project's root, with no branch of its own, or name another branch.",
    });
  }
  const foreign = checkouts.find(({ path }) => isWindowsPath(path));
  if (foreign) {
    throw new VibexError("folder_taken", `Git for Windows has branch ${branch} checked out at ${foreign.path}.`, {
      next: "Remove that worktree in Windows, or name another branch.",
    });
  }
  if (checkout && lockOn(checkout.path) === "initializing") {
    if (!isRepeat || !checkout.path.startsWith(preferredPath)) {
      throw new VibexError("git_locked", `Git has not finished making the worktree ${checkout.path}.`, {
        next: "Let it finish. If it was cut short, remove it with `git worktree remove --force --force`.",
      });
    }
    await root.run(["worktree", "remove", "--force", "--force", checkout.path]);
    return worktreeFor(root, request);
  }
  const start = await startOf(root, request);
  if (checkout) return { path: checkout.path };

  const path = firstFree(
    preferredPath,
    (other) => existsSync(other) || worktrees.some((known) => known.path === other),
  );
  let warning: string | undefined;
  try {
    // Git still counts a worktree whose folder is gone as holding its branch.
    await root.run(["worktree", "add", ...(checkouts.length > 0 ? ["--force"] : []), path, ...start]);
  } catch (error) {
    // Git removes a worktree that it could not fill, but keeps one whose hook failed.
    if (!hasCode(error, "git_failed") || !existsSync(join(path, ".git"))) throw error;
    warning = `The post-checkout hook failed.\n${VibexError.from(error).detail ?? ""}`.trim();
  }
  return { path, warning };
}

async function startOf(root: Git, { branch, from, isRepeat }: BranchRequest): Promise<string[]> {
  const branches = await listBranches(root);
  if (branches.some(({ name, remote }) => !remote && name === branch)) {
    if (from === undefined || isRepeat) return [branch];
    throw new VibexError("invalid_input", `Branch ${branch} already exists, so it cannot start from ${from}.`, {
      next: "Leave out the starting point, or name a new branch.",
    });
  }
  if (branches.some(({ name, remote }) => remote && name === branch)) {
    throw new VibexError(
      "invalid_input",
      `${branch} is a remote's branch, and a local one of that name would hide it.`,
      {
        next: `Name the branch ${branch.slice(branch.indexOf("/") + 1)}, or start one of a new name from ${branch}.`,
      },
    );
  }
  const remoteMatches = branches.filter(({ name, remote }) => remote && name.slice(name.indexOf("/") + 1) === branch);
  const remoteMatch = remoteMatches.find(({ name }) => name.startsWith("origin/")) ?? remoteMatches[0];
  if (from === undefined && remoteMatch) return ["--track", "-b", branch, `refs/remotes/${remoteMatch.name}`];
  return ["-b", branch, await requireCommit(root, from ?? "HEAD")];
}
