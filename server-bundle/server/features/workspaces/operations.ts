import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { Serially } from "#protocol/async/serially.ts";
import type { ServerApi } from "#protocol/contract/declare.ts";
import type { Project, Workspace, workspacesArea } from "#protocol/contract/workspaces.ts";
import { VibexError } from "#protocol/errors.ts";
import type { InputOf, MethodName, OutputOf } from "#protocol/wire/api.ts";
import type { CallContext } from "../../core/context.ts";
import { makeId } from "../../core/ids.ts";
import { Git } from "../git/git.ts";
import { requireLinked } from "../git/git-folder.ts";
import { listBranches } from "../git/history.ts";
import { waitForTagged } from "../git/tagged-processes.ts";
import type { WorkspacesContext } from "./context.ts";
import { existingFolder, fromHome, isRepository } from "./folders.ts";
import { ignoredIn, othersWithin, requireNoBlockers, runningIn, unsavedIn, unsavedOfMissing } from "./losses.ts";
import type { Projects } from "./projects.ts";
import { requireProject } from "./workspaces.ts";
import { defaultWorktreePath, listWorktrees, lockOn, worktreeFor } from "./worktrees.ts";

type Api = ServerApi<typeof workspacesArea>;
type Input<Name extends MethodName<Api>> = InputOf<Api, Name>;
type Output<Name extends MethodName<Api>> = Promise<OutputOf<Api, Name>>;

/**
 * Creates, moves and deletes workspaces. The disk is always changed first and the record second, so repeating a call
 * completes whatever a crash interrupted.
 */
export class WorkspaceOperations {
  readonly #context: WorkspacesContext;
  readonly #projects: Projects;
  readonly #serially = new Serially();

  constructor(context: WorkspacesContext, projects: Projects) {
    this.#context = context;
    this.#projects = projects;
  }

  async targets(project: Project, call: CallContext): Output<"project.targets"> {
    const root = await this.#root(project, call);
    const [branches, worktrees] = await Promise.all([listBranches(root), listWorktrees(root)]);
    return {
      branches,
      worktrees: worktrees
        .filter(({ isLinked, isPresent }) => isLinked && isPresent)
        .map(({ path, branch }) => ({
          path,
          branch,
          workspaceId: this.#context.workspaces.onWorktree(path)?.id ?? null,
        })),
    };
  }

  create(request: Input<"workspace.create">, call: CallContext): Output<"workspace.create"> {
    const { workspaces, environment } = this.#context;
    const { name, branch, from, worktree } = request;
    if (branch !== undefined && worktree !== undefined) {
      throw new VibexError("invalid_input", "Give a branch or a worktree, not both.");
    }
    if (from !== undefined && branch === undefined) {
      throw new VibexError("invalid_input", "A starting point needs a new branch to start.", {
        remedy: { id: "name_branch" },
      });
    }
    const id = makeId("w", call.key);
    return this.#queueInProject(this.#projects.find(request.project).id, call, async (project) => {
      if (workspaces.has(id)) return workspaces.find(id);
      workspaces.requireFreeName(project.id, name);
      const root = await this.#root(project, call);
      const record = (worktreePath: string | null): Workspace => {
        if (worktreePath) this.#requireUnused(worktreePath);
        return workspaces.insert({ id, name, projectId: project.id, worktreePath });
      };
      if (branch !== undefined) {
        call.progress({ label: `Checking out ${branch}` });
        const preferredPath = defaultWorktreePath(await realpath(environment.home), project.name, name);
        const { path, warning } = await worktreeFor(root, { branch, from, preferredPath, isRepeat: call.isRepeat });
        return { ...record(await realpath(path)), warning };
      }
      const path = worktree === undefined ? root.cwd : await existingFolder(fromHome(environment.home, worktree));
      return record(path === root.cwd ? null : await requireWorktree(root, path));
    });
  }

  relocate(workspace: Workspace, typed: string, call: CallContext): Promise<Workspace> {
    const { workspaces, environment } = this.#context;
    return this.#queueInProject(requireProject(workspace), call, async (project) => {
      const path = await existingFolder(fromHome(environment.home, typed));
      if (path === workspace.path) return workspaces.findPresent(workspace.id);
      const isRootThere = await isRepository(project.rootPath);
      if (isRootThere && workspace.missing) {
        this.#requireUnused(path);
        const root = await this.#root(project, call);
        await repair(root, [path]);
        return workspaces.update(workspace.id, { worktreePath: await requireWorktree(root, path) });
      }
      if (isRootThere) {
        throw new VibexError("invalid_input", `The workspace is not missing: it is at ${workspace.path}.`, {
          next: "Move the folder first.",
        });
      }
      if (!(await isRepository(path))) throw new VibexError("not_a_repository", `${path} is not a repository's root.`);
      requireLinked(path);
      const other = this.#projects.all().find(({ rootPath }) => rootPath === path);
      if (other) throw new VibexError("folder_taken", `${path} is already project ${JSON.stringify(other.name)}.`);
      await repair(new Git(environment, path, call), []);
      this.#projects.save({ ...project, rootPath: path });
      workspaces.all(project.id);
      return workspaces.find(workspace.id);
    });
  }

  async blockers(workspace: Workspace, withWorktree: boolean, call: CallContext): Promise<string[]> {
    const context = this.#context;
    const git = this.#gitInFolderToDelete(workspace, withWorktree, call);
    const unsaved = git ? await unsavedIn(git) : [];
    if (withWorktree && !git) {
      const root = await this.#root(this.#projects.find(requireProject(workspace)), call);
      unsaved.push(...(await unsavedOfMissing(root, workspace.path)));
    }
    await context.terminals.reconcile();
    const others = git ? othersWithin(context, this.#projects.all(), workspace) : [];
    return [...runningIn(context, [workspace]), ...others, ...unsaved];
  }

  async ignored(workspace: Workspace, withWorktree: boolean, call: CallContext): Promise<string[]> {
    const git = this.#gitInFolderToDelete(workspace, withWorktree, call);
    return git ? ignoredIn(git) : [];
  }

  delete(found: Workspace, { withWorktree, force }: Input<"workspace.delete">, call: CallContext): Promise<void> {
    const { workspaces } = this.#context;
    return this.#queueInProject(requireProject(found), call, async (project) => {
      const workspace = workspaces.find(found.id);
      const { id, name, path } = workspace;
      using _ = this.#markBeingDeleted([workspace]);
      const git = this.#gitInFolderToDelete(workspace, withWorktree, call);
      if (!force)
        requireNoBlockers(`Workspace ${JSON.stringify(name)}`, await this.blockers(workspace, withWorktree, call));
      const root = withWorktree ? await this.#root(project, call) : undefined;
      if (git && lockOn(path) !== undefined) {
        throw new VibexError("git_locked", `The worktree ${path} is locked, so nothing was deleted.`, {
          next: "Unlock it with `git worktree unlock`.",
        });
      }
      await this.#context.clearWorkspace(id);
      const isKnown = root && (await listWorktrees(root)).some((worktree) => worktree.path === path);
      // Without `--force` Git checks once more, which catches a file written since.
      if (git || isKnown) {
        await root?.run(["worktree", "remove", ...(force ? ["--force"] : []), path], {
          config: ["status.showUntrackedFiles=normal"],
        });
      }
      workspaces.delete(id);
    });
  }

  removeProject({ id }: Project, force: boolean, call: CallContext): Promise<void> {
    const context = this.#context;
    return this.#queueInProject(id, call, async ({ name }) => {
      const members = context.workspaces.all(id);
      using _ = this.#markBeingDeleted(members);
      await context.terminals.reconcile();
      const running = runningIn(context, members);
      if (!force) requireNoBlockers(`Project ${JSON.stringify(name)}`, running);
      for (const workspace of members) {
        await context.clearWorkspace(workspace.id);
        context.workspaces.delete(workspace.id);
      }
      this.#projects.delete(id);
    });
  }

  #queueInProject<Result>(
    projectId: string,
    call: CallContext,
    task: (project: Project) => Promise<Result>,
  ): Promise<Result> {
    return this.#serially.run(projectId, async () => {
      if (call.isRepeat) await waitForTagged(call.key, call.signal);
      call.signal.throwIfAborted();
      return task(this.#projects.find(projectId));
    });
  }

  #markBeingDeleted(members: Workspace[]): Disposable {
    const { beingDeleted } = this.#context.workspaces;
    for (const { id } of members) beingDeleted.add(id);
    return {
      [Symbol.dispose]() {
        for (const { id } of members) beingDeleted.delete(id);
      },
    };
  }

  /** Returns a `Git` for the folder that this deletion would remove, or undefined if it would remove none. */
  #gitInFolderToDelete(
    { codeTarget, missing, path }: Workspace,
    withWorktree: boolean,
    call: CallContext,
  ): Git | undefined {
    if (withWorktree && codeTarget !== "worktree") {
      throw new VibexError("worktree_invalid", `The workspace is on ${path} itself, which is never deleted.`, {
        remedy: { id: "keep_worktree" },
      });
    }
    if (withWorktree && missing && existsSync(path)) {
      throw new VibexError("worktree_invalid", `${path} is no longer a worktree, so Git cannot tell what is in it.`, {
        remedy: { id: "remove_worktree_by_hand" },
      });
    }
    return withWorktree && !missing ? new Git(this.#context.environment, path, call) : undefined;
  }

  async #root({ name, rootPath }: Project, call: CallContext): Promise<Git> {
    if (await isRepository(rootPath)) return new Git(this.#context.environment, rootPath, call);
    throw new VibexError("workspace_missing", `Project ${JSON.stringify(name)} is no longer at ${rootPath}.`, {
      remedy: { id: "relocate_project" },
    });
  }

  #requireUnused(path: string): void {
    const other = this.#context.workspaces.onWorktree(path);
    if (!other) return;
    throw new VibexError("folder_taken", `Workspace ${JSON.stringify(other.name)} is already on ${path}.`, {
      next: "Use that workspace, reopening it if need be.",
    });
  }
}

async function requireWorktree(root: Git, path: string): Promise<string> {
  if ((await listWorktrees(root)).some((worktree) => worktree.isLinked && worktree.path === path)) return path;
  requireLinked(path);
  throw new VibexError("worktree_invalid", `${path} is not a linked worktree of ${root.cwd}.`);
}

/** Repairs the links between a repository and its worktrees. Git before 2.30 cannot, and exits with 129. */
async function repair(root: Git, paths: string[]): Promise<void> {
  await root.run(["worktree", "repair", ...paths], { allowedExitCodes: [1, 129] });
}
