import { useEffect, useState } from "react";
import { useEntity, useOnline } from "../../bridge/app-state.ts";
import { Picker, type PickerItem } from "../../ui/picker.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { fileIcon } from "../common/file-icon.ts";
import { folderOf, nameOf } from "../common/paths.ts";
import { whyEmpty } from "../common/why-empty.ts";
import type { Position } from "../editor/open-file.ts";
import { useFoundFiles } from "./use-found-files.ts";

export type Picked = PickerItem & { readonly at?: Position };

/** Takes paths as compilers print them too: from `./` or from the top, and with `:line` or `:line:column`. */
export function QuickOpen({ workspaceRef, close }: { workspaceRef: WorkspaceRef; close: (picked?: Picked) => void }) {
  const [query, setQuery] = useState("");
  const [wantsBest, setWantsBest] = useState(false);
  const root = useEntity(workspaceRef.host, "workspaces", workspaceRef.workspaceId)?.path;
  const trimmed = query.trim();
  const typed = root && trimmed.startsWith(`${root}/`) ? trimmed.slice(root.length + 1) : trimmed;
  const [, name = "", line, column = "1"] = /^(.*?)(?::(\d+)(?::(\d+))?)?:?$/s.exec(typed) ?? [];
  const online = useOnline(workspaceRef.host);
  const { found, current, error } = useFoundFiles(workspaceRef, name, 50);
  const at = line ? { line: Number(line), column: Math.max(Number(column) - 1, 0) } : undefined;
  const items = (found?.paths ?? []).map((path) => ({
    id: path,
    label: nameOf(path),
    detail: folderOf(path),
    icon: fileIcon(path),
    at,
  }));
  useEffect(() => {
    if (!wantsBest || !current) return;
    setWantsBest(false);
    if (items[0]) close(items[0]);
  });
  return (
    <div
      hidden
      // Enter that comes before the answer means the best match for what was typed, not for what is still listed.
      onKeyDownCapture={(event) => {
        if (event.key !== "Enter" || current || !online) return;
        event.stopPropagation();
        setWantsBest(true);
      }}
    >
      <Picker
        label="Open file"
        placeholder="Open a file by name. Add :12 for a line."
        {...{ items, query, close }}
        onQuery={setQuery}
        empty={whyEmpty(online, error, current ? "No file matches." : undefined)}
        footer={found?.truncated && "This workspace has more files than are searched."}
      />
    </div>
  );
}
