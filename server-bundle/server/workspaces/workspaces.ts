import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Statement } from "better-sqlite3";
import type { Workspace } from "#protocol/contract/workspaces.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Foundation } from "../context.ts";
import { checkedOutBranch } from "../git/git-folder.ts";

export const HOME_WORKSPACE = "home";

export type ResolvedWorkspace = Workspace;

type Stored = Pick<Workspace, "id" | "name" | "projectId" | "state" | "createdAt"> & { worktreePath: string | null };
type Row = Stored & { projectName: string | null; rootPath: string | null };

/** The one way from a workspace's name to its folder. */
export class Workspaces {
  /** Those being deleted, in which no work may start. */
  readonly leaving = new Set<string>();
  readonly #foundation: Foundation;
  readonly #rows: Statement<[], Row>;
  /** What clients were last told of each. */
  readonly #announced = new Map<string, string>();

  constructor(foundation: Foundation) {
    this.#foundation = foundation;
    this.#rows = foundation.database.prepare(
      `SELECT workspaces.*, projects.name AS projectName, rootPath
       FROM workspaces LEFT JOIN projects ON projects.id = projectId ORDER BY workspaces.rowid`,
    );
  }

  has(id: string): boolean {
    return this.#rows.all().some((row) => row.id === id);
  }

  all(projectId?: string): Workspace[] {
    const rows = this.#rows.all().filter((row) => projectId === undefined || row.projectId === projectId);
    return rows.map((row) => this.#observe(row));
  }

  /** By id, name or `project/name`, whatever its state. With none, the home workspace. */
  find(reference = HOME_WORKSPACE): Workspace {
    const rows = this.#rows.all();
    const [match, ...others] =
      [
        rows.filter(({ id }) => id === reference),
        rows.filter(({ name }) => name === reference),
        rows.filter((row) => qualifiedName(row) === reference),
      ].find((matches) => matches.length > 0) ?? [];
    const name = JSON.stringify(reference);
    if (!match) throw new VibexError("workspace_not_found", `There is no workspace ${name}.`);
    if (others.length === 0) return this.#observe(match);
    throw new VibexError("workspace_ambiguous", `Several projects have a workspace ${name}.`, {
      detail: [match, ...others].map(qualifiedName).join("\n"),
    });
  }

  /** As `find`, for looking at its files: its folder must be there. */
  present(reference?: string): Workspace {
    const workspace = this.find(reference);
    if (!workspace.missing) return workspace;
    const { name, path } = workspace;
    throw new VibexError("workspace_missing", `Workspace ${JSON.stringify(name)} is no longer at ${path}.`);
  }

  /** As `present`, for starting work: the workspace must be active too. */
  resolve(reference?: string): Workspace {
    const workspace = this.present(reference);
    const state = this.leaving.has(workspace.id) ? "being deleted" : workspace.state;
    if (state === "active") return workspace;
    throw new VibexError("workspace_inactive", `Workspace ${JSON.stringify(workspace.name)} is ${state}.`);
  }

  requireFreeName(projectId: string | null, name: string): void {
    if (name !== HOME_WORKSPACE && !this.#rows.all().some((row) => row.projectId === projectId && row.name === name)) {
      return;
    }
    throw new VibexError("name_taken", `There is already a workspace ${JSON.stringify(name)}.`);
  }

  insert(workspace: Pick<Stored, "id" | "name" | "projectId" | "worktreePath">): Workspace {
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

  /** Adds what only the disk knows, and tells clients if anything is new. */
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
    next: "Name a project's workspace. See `vibex workspace list`.",
  });
}

function qualifiedName({ projectName, name }: Row): string {
  return projectName === null ? name : `${projectName}/${name}`;
}
