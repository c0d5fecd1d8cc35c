import { VibexError } from "#protocol/errors.ts";
import type { Git } from "./git.ts";
import { readStatus } from "./status.ts";

export async function fetch(git: Git, remote?: string): Promise<void> {
  await requireRemotes(git);
  await git.run(["fetch", "--progress", remote ?? "--all"]);
}

export async function pull(git: Git, mode?: "merge" | "rebase"): Promise<void> {
  const how = mode ? { merge: ["--no-rebase", "--ff"], rebase: ["--rebase"] }[mode] : [];
  await git.run(["pull", "--progress", "--no-edit", ...how]);
}

export async function push(git: Git, named?: string): Promise<void> {
  const [{ branch, head, upstream }, remotes] = await Promise.all([
    readStatus(git, ["--untracked-files=no"]),
    requireRemotes(git),
  ]);
  if (!head) throw new VibexError("git_no_commit");
  if (!branch) throw new VibexError("git_no_upstream", "HEAD is detached, so there is no branch to push.");
  if (upstream) {
    await git.run(["push", "--progress", ...(named ? [named, "HEAD"] : [])]);
    return;
  }
  const preferred = await git.text(["for-each-ref", "--format=%(push:remotename)", `refs/heads/${branch}`]);
  const remote = named || preferred || (remotes.length === 1 ? remotes[0] : remotes.find((name) => name === "origin"));
  if (!remote) {
    throw new VibexError("git_no_upstream", `The branch could go to any of ${remotes.join(", ")}.`, {
      remedy: { id: "choose_remote" },
    });
  }
  await git.run(["push", "--progress", "--set-upstream", remote, "HEAD"]);
}

async function requireRemotes(git: Git): Promise<string[]> {
  const names = await git.text(["remote"]);
  if (names) return names.split("\n");
  throw new VibexError("git_no_upstream", "The repository has no remote.", { next: "Add one with `git remote add`." });
}
