import { basename } from "node:path";
import type { Project } from "#protocol/contract/workspaces.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Foundation } from "../../core/foundation.ts";
import { firstFree } from "./folders.ts";

/** The records of projects. */
export class Projects {
  readonly #foundation: Foundation;

  constructor(foundation: Foundation) {
    this.#foundation = foundation;
  }

  all(): Project[] {
    return this.#foundation.database.prepare<[], Project>("SELECT * FROM projects ORDER BY rowid").all();
  }

  get(id: string): Project | undefined {
    return this.all().find((project) => project.id === id);
  }

  find(reference: string): Project {
    const project = this.get(reference) ?? this.all().find(({ name }) => name === reference);
    if (project) return project;
    throw new VibexError("project_not_found", `There is no project ${JSON.stringify(reference)}.`);
  }

  isNameTaken(name: string): boolean {
    return this.all().some((project) => project.name === name);
  }

  requireFreeName(name: string): void {
    if (this.isNameTaken(name))
      throw new VibexError("name_taken", `There is already a project ${JSON.stringify(name)}.`);
  }

  /** Adds a project for a folder. If the folder already is one, returns that project, renamed if a name is given. */
  adopt(id: string, rootPath: string, name?: string): Project {
    const known = this.all().find((project) => project.rootPath === rootPath);
    if (known) return this.save({ ...known, name: name ?? known.name });
    const stem =
      basename(rootPath)
        .replaceAll(/\p{Cc}/gu, " ")
        .slice(0, 190) || "root";
    return this.save({
      id,
      name: name ?? firstFree(stem, (other) => this.isNameTaken(other)),
      rootPath,
      createdAt: Date.now(),
    });
  }

  save(project: Project): Project {
    const { database, events } = this.#foundation;
    if (this.get(project.id)?.name !== project.name) this.requireFreeName(project.name);
    database
      .prepare(
        `INSERT INTO projects VALUES (@id, @name, @rootPath, @createdAt)
         ON CONFLICT (id) DO UPDATE SET name = @name, rootPath = @rootPath`,
      )
      .run(project);
    events.changed("projects", project);
    return project;
  }

  delete(id: string): void {
    this.#foundation.database.prepare("DELETE FROM projects WHERE id = ?").run(id);
    this.#foundation.events.removed("projects", id);
  }
}
