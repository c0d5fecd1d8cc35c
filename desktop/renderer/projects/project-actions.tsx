import { Archive, ArchiveRestore, Copy, GitBranchPlus, Pencil, Trash2, X } from "lucide-react";
import type { Project, Workspace } from "#protocol/contract/workspaces.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { call } from "../bridge/remote.ts";
import { askText, confirm } from "../ui/dialog.tsx";
import { lazy } from "../ui/lazy.tsx";
import type { MenuEntry } from "../ui/menu.tsx";
import { showOverlay } from "../ui/overlays.tsx";
import { copyText } from "../ui/toast.tsx";

const AddProjectDialog = lazy(() => import("./add-project-dialog.tsx"));
const NewWorkspaceDialog = lazy(() => import("./new-workspace-dialog.tsx"));
const DeleteWorkspaceDialog = lazy(() => import("./delete-workspace-dialog.tsx"));

export function addProject(host: string): Promise<void> {
  return showOverlay((close) => <AddProjectDialog {...{ host, close }} />);
}

export function newWorkspace(host: string, project: Project): Promise<void> {
  return showOverlay((close) => <NewWorkspaceDialog {...{ host, project, close }} />);
}

export async function setWorkspaceState(host: string, { id }: Workspace, state: Workspace["state"]): Promise<void> {
  await call(host, "workspace.update", { workspace: id, state });
}

export async function relocateWorkspace(host: string, workspace: Workspace): Promise<void> {
  await askText({
    title: `Where is ${workspace.name} now?`,
    label: "Folder",
    initial: workspace.path,
    action: "Use this folder",
    submit: (path) => call(host, "workspace.relocate", { workspace: workspace.id, path }),
  });
}

export function projectMenu(host: string, project: Project): MenuEntry[] {
  return [
    { label: "New workspace…", icon: GitBranchPlus, run: () => newWorkspace(host, project) },
    renameMenuEntry("project", project.name, (name) => call(host, "project.rename", { project: project.id, name })),
    { label: "Copy path", icon: Copy, run: () => copyText(project.rootPath) },
    "separator",
    { label: "Remove…", icon: Trash2, danger: true, run: () => removeProject(host, project) },
  ];
}

export function workspaceMenu(host: string, workspace: Workspace): MenuEntry[] {
  const { id, state } = workspace;
  const changeStateTo = (next: Workspace["state"]) => () => setWorkspaceState(host, workspace, next);
  return [
    renameMenuEntry("workspace", workspace.name, (name) => call(host, "workspace.update", { workspace: id, name })),
    { label: "Copy path", icon: Copy, run: () => copyText(workspace.path) },
    "separator",
    state !== "active" && { label: "Reopen", icon: ArchiveRestore, run: changeStateTo("active") },
    state === "active" && { label: "Close", icon: X, run: changeStateTo("closed") },
    state !== "archived" && { label: "Archive", icon: Archive, run: changeStateTo("archived") },
    {
      label: "Delete…",
      icon: Trash2,
      danger: true,
      run: () => showOverlay((close) => <DeleteWorkspaceDialog {...{ host, workspace, close }} />),
    },
  ];
}

function renameMenuEntry(what: string, initial: string, submit: (name: string) => unknown): MenuEntry {
  const run = () => askText({ title: `Rename ${what}`, label: "Name", initial, action: "Rename", submit });
  return { label: "Rename…", icon: Pencil, run };
}

async function removeProject(host: string, project: Project): Promise<void> {
  const title = `Remove ${project.name}?`;
  const description = "Its workspaces and their notebooks are forgotten. No file on the host is deleted.";
  if (!(await confirm({ title, description, action: "Remove", danger: true }))) return;
  try {
    await call(host, "project.remove", { project: project.id });
  } catch (thrown) {
    if (!hasCode(thrown, "workspace_in_use")) throw thrown;
    const { message, detail = "" } = VibexError.from(thrown);
    if (await confirm({ title, description: `${message}\n${detail}`, action: "End it and remove", danger: true })) {
      await call(host, "project.remove", { project: project.id, force: true });
    }
  }
}
