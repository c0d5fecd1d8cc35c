import { call } from "../../bridge/remote.ts";
import { askText, confirm } from "../../ui/dialog.tsx";
import type { Place, Tab } from "../../workbench/extension.ts";
import { openTabs, removeTab } from "../../workbench/tabs.ts";
import { draftKey, loadDraft, setDraft } from "../common/drafts.ts";
import { folderOf, isAtOrBelow, nameOf, resolvePath } from "../common/paths.ts";
import { openFile } from "../editor/open-file.ts";

/** Gives the new path, unless the user cancelled. */
export async function createEntry(place: Place, folder: string, kind: "file" | "folder"): Promise<string | undefined> {
  const name = await askText({
    title: `New ${kind}`,
    description: `In ${folder || "the workspace's root"}. Slashes make folders.`,
    label: "Name",
    action: "Create",
    submit: (text) =>
      call(place.host, "file.create", { workspace: place.workspaceId, path: resolvePath(folder, text), kind }),
  });
  if (name === undefined) return undefined;
  const path = resolvePath(folder, name);
  if (kind === "file") openFile(place, path);
  return path;
}

/** Open tabs and their unsaved text go along. Gives the new path, unless the user cancelled. */
export async function renameEntry(place: Place, path: string): Promise<string | undefined> {
  const name = await askText({
    title: `Rename ${nameOf(path)}`,
    description: "A path, such as ../lib/name, moves it.",
    label: "Name",
    initial: nameOf(path),
    action: "Rename",
    submit(text) {
      const to = resolvePath(folderOf(path), text);
      return to !== path && call(place.host, "file.rename", { workspace: place.workspaceId, path, to });
    },
  });
  if (name === undefined) return undefined;
  const to = resolvePath(folderOf(path), name);
  for (const tab of to === path ? [] : tabsWithin(place, path)) {
    const moved = to + tab.key.slice(path.length);
    const draft = await loadDraft(draftKey(place, "file", tab.key));
    // A deleted file of the new name may have left unsaved text. Then each keeps its own tab.
    if (draft && (await loadDraft(draftKey(place, "file", moved)))) continue;
    if (draft) setDraft(draftKey(place, "file", moved), draft);
    setDraft(draftKey(place, "file", tab.key), null);
    openFile(place, moved, { keepFocus: true });
    removeTab(place, tab);
  }
  return to;
}

/** A tab that has unsaved text stays open. */
export async function deleteEntry(place: Place, path: string, recursive: boolean): Promise<void> {
  const description = `${path}${recursive ? " and all that is in it" : ""} will be gone for good: there is no trash.`;
  if (!(await confirm({ title: `Delete ${nameOf(path)}?`, description, action: "Delete", danger: true }))) return;
  await call(place.host, "file.delete", { workspace: place.workspaceId, path, recursive });
  for (const tab of tabsWithin(place, path))
    if (!(await loadDraft(draftKey(place, "file", tab.key)))) removeTab(place, tab);
}

function tabsWithin(place: Place, path: string): Tab[] {
  return openTabs(place).filter(({ kind, key }) => kind === "file" && isAtOrBelow(key, path));
}
