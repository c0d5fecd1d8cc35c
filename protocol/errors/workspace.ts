import type { ErrorTable } from "./kind.ts";

export const workspaceErrors = {
  project_not_found: { meaning: "No project has that name or id.", next: "See `vibex project list`." },
  name_taken: { meaning: "A project or a workspace already has that name.", next: "Choose another name." },
  folder_unreadable: {
    meaning: "The account may not open that folder.",
    next: "Check its owner and mode on the host, or choose another.",
  },
  folder_taken: {
    meaning: "The folder is already in use.",
    next: "Choose a path where there is nothing yet.",
  },
  workspace_not_found: { meaning: "No workspace has that name or id.", next: "See `vibex workspace list`." },
  workspace_ambiguous: {
    meaning: "Several projects have a workspace of that name.",
    next: "Write it as PROJECT/NAME, or use its id.",
  },
  workspace_inactive: {
    meaning: "The workspace is closed or archived, so it starts no new work.",
    next: "Reopen it with `vibex workspace reopen`.",
  },
  workspace_missing: {
    meaning: "The workspace's folder was moved or removed.",
    next: "Say where it went with `vibex workspace relocate`, or forget it with `vibex workspace delete`.",
  },
  workspace_in_use: {
    meaning: "Running or uncommitted work would be lost, so nothing was deleted.",
    next: "Finish or commit what is listed, or add --force to lose it.",
  },
  worktree_invalid: {
    meaning: "The folder is not a linked worktree of this project.",
    next: "See `vibex project targets`, or make a new worktree with --branch.",
  },
  worktree_unlinked: {
    meaning:
      "The worktree's `.git` file points to a missing folder: its repository has moved, or Git for Windows made it.",
    next: "Give the project's new root to `vibex workspace relocate`, or run `git worktree repair` there.",
  },
  notebook_conflict: {
    meaning: "The notebook has changed since it was read, so nothing was written.",
    next: "Read it again, and make your change to that text.",
  },
  git_missing: {
    meaning: "The host has no Git, or one that is too old.",
    next: "Install Git 2.25 or newer on the host, on the PATH of your login shell.",
  },
  not_a_repository: {
    meaning: "The folder is not in a Git repository with a working tree.",
    next: "Choose a repository's folder, or make this one a repository with `vibex project add --init`.",
  },
  git_failed: {
    meaning: "Git, or one of the repository's hooks, refused or failed.",
    next: "Fix what Git reports, and try again.",
  },
  git_locked: {
    meaning: "Another Git process is working in the repository, or died and left its lock.",
    next: "Let it finish. If none is running, remove the lock file that Git names.",
  },
  git_login_needed: {
    meaning: "Git needs a password, a passphrase or a new host key accepted, and cannot ask from here.",
    next: "Run the command once in a terminal on the host. To avoid the question, forward your SSH agent or set up a credential helper.",
  },
  git_identity_missing: {
    meaning: "Git on the host does not know who is committing.",
    next: "On the host, run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.",
  },
  git_no_commit: { meaning: "The repository has no commit yet.", next: "Make the first commit, then try again." },
  git_nothing_staged: { meaning: "Nothing is staged, so there is nothing to commit.", next: "Stage a change first." },
  git_no_upstream: {
    meaning: "There is no remote branch to exchange commits with.",
    next: "Check out a branch, add a remote with `git remote add`, and push once to set the upstream.",
  },
  git_diverged: {
    meaning: "The branch and its upstream each have commits that the other lacks.",
    next: "Pull with --merge or --rebase, then push.",
  },
  git_conflicts: {
    meaning: "Some files have conflicts.",
    next: "Edit and stage them, then run `vibex git continue`. `vibex git abort` goes back.",
  },
  hunk_stale: {
    meaning: "The hunk has changed since it was shown, so nothing was done.",
    next: "Look at the diff again.",
  },
} satisfies ErrorTable;
