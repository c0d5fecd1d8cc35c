import { FilePlus, FileSearch, Files, Search } from "lucide-react";
import { lazy } from "../../ui/lazy.tsx";
import { showOverlay } from "../../ui/overlays.tsx";
import type { Extension } from "../../workbench/extension.ts";
import { focusPanel } from "../common/panel-focus.ts";
import { openFile } from "../editor/open-file.ts";
import { type Picked, QuickOpen } from "./quick-open.tsx";

export const files: Extension = {
  panels: [
    { id: "files", title: "Files", icon: Files, View: lazy(() => import("./files-panel.tsx")) },
    { id: "search", title: "Search", icon: Search, View: lazy(() => import("../search/search-panel.tsx")) },
  ],
  commands: [
    {
      id: "file.open",
      title: "Open file…",
      icon: FileSearch,
      keys: ["$mod+P", "Alt+Shift+KeyP"],
      opensTab: true,
      async run(workspaceRef) {
        const picked = await showOverlay<Picked>((close) => <QuickOpen workspaceRef={workspaceRef} close={close} />);
        if (picked) openFile(workspaceRef, picked.id, { at: picked.at });
      },
    },
    {
      id: "file.new",
      title: "New file…",
      icon: FilePlus,
      run: async (workspaceRef) => (await import("./file-actions.ts")).createEntry(workspaceRef, "", "file"),
    },
    { id: "files.focus", title: "Browse files", icon: Files, keys: ["$mod+Shift+E"], run: () => focusPanel("files") },
    {
      id: "search.focus",
      title: "Find in files",
      icon: Search,
      keys: ["$mod+Shift+F"],
      run: () => focusPanel("search"),
    },
  ],
};
