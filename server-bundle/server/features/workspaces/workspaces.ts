import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "#protocol/contract/workspaces.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Foundation } from "../../core/foundation.ts";
import { HOME_WORKSPACE, type WorkspaceLookup } from "../../core/workspace-lookup.ts";
import { checkedOutBranch } from "../git/git-folder.ts";

type Stored = Pick<Workspace, "id" | "name" | "projectId" | "state" | "createdAt"> & { worktreePath: string | null };
type Row = Stored & { qualifiedName: string | null; rootPath: string | null };

/** The records of workspaces. Every lookup of a workspace's folder goes through here. */
export class Workspaces implements WorkspaceLookup {
  /** The ids of workspaces that are being deleted. No work may start in them. */
  readonly beingDeleted = new Set<string>();
  readonly #foundation: Foundation;
  /** What clients were last told of each. */
  readonly #announced = new Map<string, string>();

  constructor(foundation: Foundation) {
    this.#foundation = foundation;
  }

  has(id: string): boolean {
    return this.#where("workspaces.id = ?", id).length > 0;
  }

  all(projectId?: string): Workspace[] {
    const rows = projectId === undefined ? this.#where("TRUE") : this.#where("projectId = ?", projectId);
    return rows.map((row) => this.#observe(row));
  }

  find(reference = HOME_WORKSPACE): Workspace {
    let rows: Row[] = [];
    for (const column of ["workspaces.id", "workspaces.name", "qualifiedName"]) {
      if (rows.length === 0) rows = this.#where(`${column} = ?`, reference);
    }
    const [match] = rows;
    const name = JSON.stringify(reference);
    if (!match) throw new VibexError("workspace_not_found", `There is no workspace ${name}.`);
    if (rows.length === 1) return this.#observe(match);
    throw new VibexError("workspace_ambiguous", `Several projects have a workspace ${name}.`, {
      detail: rows.map((row) => row.qualifiedName).join("\n"),
    });
  }

  /** The one on this linked worktree, if any. */
  onWorktree(path: string): Pick<Workspace, "id" | "name"> | undefined {
    return this.#where("worktreePath = ?", path)[0];
  }

  findPresent(reference?: string): Workspace {
    const workspace = this.find(reference);
    if (!workspace.missing) return workspace;
    const { name, path } = workspace;
    throw new VibexError("workspace_missing", `Workspace ${JSON.stringify(name)} is no longer at ${path}.`);
  }

  findActive(reference?: string): Workspace {
    const workspace = this.findPresent(reference);
    const state = this.beingDeleted.has(workspace.id) ? "being deleted" : workspace.state;
    if (state === "active") return workspace;
    throw new VibexError("workspace_inactive", `Workspace ${JSON.stringify(workspace.name)} is ${state}.`);
  }

  requireFreeName(projectId: string, name: string): void {
    if (name !== HOME_WORKSPACE && this.#where("projectId = ? AND workspaces.name = ?", projectId, name).length === 0)
      return;
    throw new VibexError("name_taken", `There is already a workspace ${JSON.stringify(name)}.`);
  }

  insert(workspace: Pick<Stored, "id" | "name" | "worktreePath"> & { projectId: string }): Workspace {
    this.requireFreeName(workspace.projectId, workspace.name);
    this.#foundation.database
      .prepare("INSERT INTO workspaces VALUES (@id, @name, @projectId, 'active', @worktreePath, @createdAt)")
      .run({ ...workspace, createdAt: Date.now() });
    return this.find(workspace.id);
  }

  update(id: string, { name, state, worktreePath }: Partial<Stored>): Workspace {
    this.#foundation.database
      .prepare(
        `UPDATE workspaces
         SET name = coalesce(?, name), state = coalesce(?, state), worktreePath = coalesce(?, worktreePath) WHERE id = ?`,
      )
      .run(name, state, worktreePath, id);
    return this.find(id);
  }

  delete(id: string): void {
    const { database, events } = this.#foundation;
    database.prepare("DELETE FROM workspaces WHERE id = ?").run(id);
    this.#announced.delete(id);
    events.removed("notebooks", id);
    events.removed("workspaces", id);
  }

  #where(condition: string, ...values: string[]): Row[] {
    const query = `SELECT workspaces.*, projects.name || '/' || workspaces.name AS qualifiedName, rootPath
      FROM workspaces LEFT JOIN projects ON projects.id = projectId WHERE ${condition} ORDER BY workspaces.rowid`;
    return this.#foundation.database.prepare<string[], Row>(query).all(...values);
  }

  /**
   * Adds the branch and whether the folder is missing, both read from disk, and tells clients if anything has changed.
   */
  #observe({ id, name, projectId, state, createdAt, worktreePath, rootPath }: Row): Workspace {
    const { environment, events } = this.#foundation;
    const path = worktreePath ?? rootPath ?? environment.home;
    const workspace: Workspace = {
      id,
      name,
      projectId,
      state,
      codeTarget: worktreePath ? "worktree" : rootPath ? "project-root" : "home",
      path,
      branch: projectId ? checkedOutBranch(path) : null,
      // Without its own `.git`, Git would act on whatever repository lies above the folder.
      missing: projectId !== null && !existsSync(join(path, ".git")),
      createdAt,
    };
    const seen = JSON.stringify(workspace);
    if (projectId && this.#announced.get(id) !== seen) events.changed("workspaces", workspace);
    this.#announced.set(id, seen);
    return workspace;
  }
}

export function requireProject(workspace: Workspace): string {
  if (workspace.projectId) return workspace.projectId;
  throw new VibexError("invalid_input", "The home workspace is built in, and cannot be changed or deleted.", {
    remedy: { id: "name_project_workspace" },
  });
}
