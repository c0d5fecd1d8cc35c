import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Project, Workspace } from "#protocol/contract/workspaces.ts";
import { VibexError } from "#protocol/errors.ts";
import { isWithin } from "../../../host/paths.ts";
import type { Git } from "../git/git.ts";
import { gitFolder } from "../git/git-folder.ts";
import { readStatus } from "../git/status.ts";
import type { WorkspacesContext } from "./context.ts";
import { listWorktrees } from "./worktrees.ts";

const MAX_LISTED = 50;

export function runningIn(context: WorkspacesContext, workspaces: Workspace[]): string[] {
  const ids = new Set(workspaces.map(({ id }) => id));
  return context
    .work()
    .filter(({ workspaceId }) => ids.has(workspaceId))
    .map(({ description }) => `running: ${description}`);
}

/** Lists the other workspaces, projects and terminals inside a folder that is about to be deleted. */
export function othersWithin(context: WorkspacesContext, projects: Project[], { id, path }: Workspace): string[] {
  const terminals = context.terminals.records
    .all()
    .filter(({ workspaceId, state, cwd }) => workspaceId !== id && state === "running" && isWithin(path, cwd));
  const workspaces = context.workspaces.all().filter((other) => other.id !== id && isWithin(path, other.path));
  return [
    ...terminals.map(({ name }) => `working in it: terminal ${JSON.stringify(name)} of another workspace`),
    ...workspaces.map(({ name }) => `inside it: workspace ${JSON.stringify(name)}`),
    ...projects.filter(({ rootPath }) => isWithin(path, rootPath)).map(({ name }) => `inside it: project ${name}`),
  ];
}

/** What exists only in this worktree, and would not be on its branch afterwards. */
export async function unsavedIn(git: Git): Promise<string[]> {
  const { files, omitted, branch, head, operation } = await readStatus(git, ["--ignore-submodules=none"]);
  const changes = files.map(({ path, staged, unstaged, conflict }) => `${conflict ?? unstaged ?? staged}: ${path}`);
  const losses = shortened(changes, omitted);
  if (operation) losses.push(`unfinished: a ${operation}`);
  if (!branch && head) losses.push(...(await unreferencedCommit(git, head)));
  // `git status` does not show another worktree that is nested in an ignored folder.
  for (const { path, isPresent } of await listWorktrees(git)) {
    if (isPresent && path !== git.cwd && isWithin(git.cwd, path)) losses.push(`inside it: worktree ${path}`);
  }
  if (existsSync(join(gitFolder(git.cwd), "modules"))) losses.push("submodules: their repositories, pushed or not");
  return losses;
}

/** Git still has the HEAD of a worktree whose folder is gone, and it may be the only reference to some commits. */
export async function unsavedOfMissing(root: Git, path: string): Promise<string[]> {
  const worktree = (await listWorktrees(root)).find((other) => other.path === path);
  return worktree && !worktree.branch ? unreferencedCommit(root, worktree.head) : [];
}

export async function ignoredIn(git: Git): Promise<string[]> {
  const listed = await git.text(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  return shortened(listed.split("\0").filter(Boolean));
}

export function requireNoBlockers(subject: string, blockers: string[]): void {
  if (blockers.length === 0) return;
  throw new VibexError("workspace_in_use", `${subject} has work that would be lost, so nothing was deleted.`, {
    detail: blockers.join("\n"),
  });
}

async function unreferencedCommit(git: Git, head: string): Promise<string[]> {
  const ref = await git.text(["for-each-ref", "--count=1", `--contains=${head}`]);
  return ref ? [] : [`on no branch: commit ${head.slice(0, 12)}`];
}

function shortened(lines: string[], omitted = 0): string[] {
  const more = omitted + lines.length - MAX_LISTED;
  return more > 0 ? [...lines.slice(0, MAX_LISTED), `and ${more} more`] : lines;
}
