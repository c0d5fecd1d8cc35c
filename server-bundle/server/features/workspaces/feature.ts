import type { workspacesArea } from "#protocol/contract/workspaces.ts";
import { hasCode } from "#protocol/errors.ts";
import type { CallContext, Feature } from "../../core/context.ts";
import { makeId } from "../../core/ids.ts";
import type { WorkspacesContext } from "./context.ts";
import { browse, fromHome } from "./folders.ts";
import { notebookRevisions, readNotebook, writeNotebook } from "./notebooks.ts";
import { WorkspaceOperations } from "./operations.ts";
import { Projects } from "./projects.ts";
import { cloneRepository, findRepository } from "./repositories.ts";
import { requireProject } from "./workspaces.ts";

export function workspacesFeature(context: WorkspacesContext): Feature<typeof workspacesArea> {
  const { workspaces, environment, database } = context;
  const projects = new Projects(context);
  const operations = new WorkspaceOperations(context, projects);
  return {
    collections: {
      projects: () => projects.all(),
      workspaces: () => workspaces.all(),
      notebooks: () => notebookRevisions(context),
    },
    handlers: {
      "folder.browse": ({ path, hidden }) => browse(fromHome(environment.home, path), hidden),
      "project.list": () => projects.all(),
      "project.add": async (request, call) =>
        projects.adopt(makeId("p", call.key), await findRepository(environment, request, call), request.name),
      async "project.clone"(request, call) {
        const id = makeId("p", call.key);
        const made = projects.get(id);
        if (made) return made;
        if (request.name !== undefined) projects.requireFreeName(request.name);
        return projects.adopt(id, await cloneRepository(environment, request, call), request.name);
      },
      "project.rename": ({ project, name }) => projects.save({ ...projects.find(project), name }),
      "project.remove": ({ project, force }, call) =>
        deleting(call, () => operations.removeProject(projects.find(project), force, call)),
      "project.targets": ({ project }, call) => operations.targets(projects.find(project), call),
      "workspace.list": ({ project }) => workspaces.all(project && projects.find(project).id),
      "workspace.create": (request, call) => operations.create(request, call),
      "workspace.update"({ workspace: reference, name, state }) {
        const workspace = workspaces.find(reference);
        const projectId = requireProject(workspace);
        if (name !== undefined && name !== workspace.name) workspaces.requireFreeName(projectId, name);
        return workspaces.update(workspace.id, { name, state });
      },
      "workspace.relocate": ({ workspace, path }, call) => operations.relocate(workspaces.find(workspace), path, call),
      async "workspace.losses"({ workspace: reference, withWorktree }, call) {
        const workspace = workspaces.find(reference);
        const [blockers, ignored] = await Promise.all([
          operations.blockers(workspace, withWorktree, call),
          operations.ignored(workspace, withWorktree, call),
        ]);
        return { blockers, ignored, hasNotes: readNotebook(context, workspace.id).text.trim() !== "" };
      },
      "workspace.delete": (request, call) =>
        deleting(call, () => operations.delete(workspaces.find(request.workspace), request, call)),
      "notebook.read": ({ workspace }) => readNotebook(context, workspaces.find(workspace).id),
      "notebook.write": ({ workspace, ...notebook }) => ({
        revision: writeNotebook(context, workspaces.find(workspace).id, notebook),
      }),
      "layout.read"({ workspace }) {
        const select = database.prepare<[string], { layout: string }>("SELECT layout FROM layouts WHERE id = ?");
        return select.get(workspaces.find(workspace).id) ?? { layout: null };
      },
      "layout.write"({ workspace, layout }) {
        database.prepare("REPLACE INTO layouts VALUES (?, ?)").run(workspaces.find(workspace).id, layout);
        return {};
      },
    },
  };
}

/** A repeat that finds nothing left to delete has succeeded. */
async function deleting({ isRepeat }: CallContext, task: () => Promise<void>): Promise<Record<string, never>> {
  try {
    await task();
  } catch (error) {
    if (!isRepeat || !hasCode(error, "project_not_found", "workspace_not_found")) throw error;
  }
  return {};
}
