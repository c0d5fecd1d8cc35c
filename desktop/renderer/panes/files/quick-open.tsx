import { useEffect, useState } from "react";
import { useEntity, useOnline } from "../../bridge/app-state.ts";
import { Picker, type PickerItem } from "../../ui/picker.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { emptyPickerMessage } from "../common/empty-picker-message.ts";
import { fileIcon } from "../common/file-icon.ts";
import { folderOf, nameOf } from "../common/paths.ts";
import type { Position } from "../editor/open-file.ts";
import { useFoundFiles } from "./use-found-files.ts";

export type Picked = PickerItem & { readonly at?: Position };

/**
 * Opens a file by name. Also accepts paths as compilers print them: absolute or starting with `./`, and ending in
 * `:line` or `:line:column`.
 */
export function QuickOpen({ workspaceRef, close }: { workspaceRef: WorkspaceRef; close: (picked?: Picked) => void }) {
  const [query, setQuery] = useState("");
  const [isEnterPending, setEnterPending] = useState(false);
  const root = useEntity(workspaceRef.host, "workspaces", workspaceRef.workspaceId)?.path;
  const trimmed = query.trim();
  const typed = root && trimmed.startsWith(`${root}/`) ? trimmed.slice(root.length + 1) : trimmed;
  const [, name = "", line, column = "1"] = /^(.*?)(?::(\d+)(?::(\d+))?)?:?$/s.exec(typed) ?? [];
  const online = useOnline(workspaceRef.host);
  const { found, isCurrent, error } = useFoundFiles(workspaceRef, name, 50);
  const at = line ? { line: Number(line), column: Math.max(Number(column) - 1, 0) } : undefined;
  const items = (found?.paths ?? []).map((path) => ({
    id: path,
    label: nameOf(path),
    detail: folderOf(path),
    icon: fileIcon(path),
    at,
  }));
  useEffect(() => {
    if (!isEnterPending || !isCurrent) return;
    setEnterPending(false);
    if (items[0]) close(items[0]);
  });
  return (
    <div
      hidden
      // If Enter is pressed before the results arrive, wait and open the best new match, not one from the outdated
      // list.
      onKeyDownCapture={(event) => {
        if (event.key !== "Enter" || isCurrent || !online) return;
        event.stopPropagation();
        setEnterPending(true);
      }}
    >
      <Picker
        label="Open file"
        placeholder="Open a file by name. Add :12 for a line."
        {...{ items, query, close }}
        onQuery={setQuery}
        empty={emptyPickerMessage(online, error, isCurrent ? "No file matches." : undefined)}
        footer={found?.truncated && "This workspace has more files than are searched."}
      />
    </div>
  );
}
