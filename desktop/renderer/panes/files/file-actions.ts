import { call } from "../../bridge/remote.ts";
import { askText, confirm } from "../../ui/dialog.tsx";
import type { Tab, WorkspaceRef } from "../../workbench/extension.ts";
import { openTabs, removeTab } from "../../workbench/tabs.ts";
import { draftKey, loadDraft, setDraft } from "../common/drafts.ts";
import { folderOf, isAtOrBelow, nameOf, resolvePath } from "../common/paths.ts";
import { openFile } from "../editor/open-file.ts";

/** Asks for a name and creates the file or folder. Returns its path, or undefined if the user cancelled. */
export async function createEntry(
  workspaceRef: WorkspaceRef,
  folder: string,
  kind: "file" | "folder",
): Promise<string | undefined> {
  const name = await askText({
    title: `New ${kind}`,
    description: `In ${folder || "the workspace's root"}. Slashes make folders.`,
    label: "Name",
    action: "Create",
    submit: (text) =>
      call(workspaceRef.host, "file.create", {
        workspace: workspaceRef.workspaceId,
        path: resolvePath(folder, text),
        kind,
      }),
  });
  if (name === undefined) return undefined;
  const path = resolvePath(folder, name);
  if (kind === "file") openFile(workspaceRef, path);
  return path;
}

/**
 * Asks for a new name, and moves open tabs and their unsaved text too. Returns the new path, or undefined if the user
 * cancelled.
 */
export async function renameEntry(workspaceRef: WorkspaceRef, path: string): Promise<string | undefined> {
  const name = await askText({
    title: `Rename ${nameOf(path)}`,
    description: "A path, such as ../lib/name, moves it.",
    label: "Name",
    initial: nameOf(path),
    action: "Rename",
    submit(text) {
      const to = resolvePath(folderOf(path), text);
      return to !== path && call(workspaceRef.host, "file.rename", { workspace: workspaceRef.workspaceId, path, to });
    },
  });
  if (name === undefined) return undefined;
  const to = resolvePath(folderOf(path), name);
  for (const tab of to === path ? [] : tabsWithin(workspaceRef, path)) {
    const moved = to + tab.key.slice(path.length);
    const draft = await loadDraft(draftKey(workspaceRef, "file", tab.key));
    // A deleted file with the new name may still have unsaved text. In that case keep both tabs, so that neither draft
    // is lost.
    if (draft && (await loadDraft(draftKey(workspaceRef, "file", moved)))) continue;
    if (draft) setDraft(draftKey(workspaceRef, "file", moved), draft);
    setDraft(draftKey(workspaceRef, "file", tab.key), null);
    openFile(workspaceRef, moved, { keepFocus: true });
    removeTab(workspaceRef, tab);
  }
  return to;
}

/** A tab that has unsaved text stays open. */
export async function deleteEntry(workspaceRef: WorkspaceRef, path: string, recursive: boolean): Promise<void> {
  const description = `${path}${recursive ? " and all that is in it" : ""} will be gone for good: there is no trash.`;
  if (!(await confirm({ title: `Delete ${nameOf(path)}?`, description, action: "Delete", danger: true }))) return;
  await call(workspaceRef.host, "file.delete", { workspace: workspaceRef.workspaceId, path, recursive });
  for (const tab of tabsWithin(workspaceRef, path))
    if (!(await loadDraft(draftKey(workspaceRef, "file", tab.key)))) removeTab(workspaceRef, tab);
}

function tabsWithin(workspaceRef: WorkspaceRef, path: string): Tab[] {
  return openTabs(workspaceRef).filter(({ kind, key }) => kind === "file" && isAtOrBelow(key, path));
}
