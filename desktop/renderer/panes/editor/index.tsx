import { NotebookPen } from "lucide-react";
import { lazy } from "../../ui/lazy.tsx";
import { showOverlay } from "../../ui/overlays.tsx";
import { copyText } from "../../ui/toast.tsx";
import type { Extension, TabLabel } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { draftKey, loadDraft, useDraft } from "../common/drafts.ts";
import { fileIcon } from "../common/file-icon.ts";
import { focusPanel } from "../common/panel-focus.ts";
import { nameOf } from "../common/paths.ts";

const UnsavedDialog = lazy(() => import("./unsaved-dialog.tsx"));

export const editor: Extension = {
  tabKinds: {
    file: {
      View: lazy(() => import("./file-tab.tsx")),
      useLabel: (workspaceRef, { key }) => ({
        title: nameOf(key),
        tooltip: key,
        icon: fileIcon(key),
        mark: useUnsavedMark(draftKey(workspaceRef, "file", key)),
      }),
      async beforeClose(workspaceRef, { key }) {
        if (!(await loadDraft(draftKey(workspaceRef, "file", key)))) return true;
        return (
          (await showOverlay<boolean>((close) => (
            <UnsavedDialog workspaceRef={workspaceRef} path={key} close={close} />
          ))) ?? false
        );
      },
      menu: (_workspaceRef, { key }) => [
        { label: "Show in Files", run: () => focusPanel("files", key) },
        { label: "Copy relative path", run: () => copyText(key) },
      ],
    },
    notebook: {
      View: lazy(() => import("./notebook-tab.tsx")),
      useLabel: (workspaceRef) => ({
        title: "Notebook",
        icon: NotebookPen,
        mark: useUnsavedMark(draftKey(workspaceRef, "notebook")),
      }),
    },
  },
  commands: [
    {
      id: "notebook.open",
      title: "Open notebook",
      icon: NotebookPen,
      keys: ["Alt+Shift+KeyN"],
      opensTab: true,
      run: (workspaceRef) => openTab(workspaceRef, { kind: "notebook", key: "" }),
    },
  ],
};

function useUnsavedMark(key: string): TabLabel["mark"] {
  return useDraft(key) ? { tone: "accent", label: "Unsaved" } : undefined;
}
