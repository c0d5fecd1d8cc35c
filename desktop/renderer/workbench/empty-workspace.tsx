import { Command } from "lucide-react";
import { useEntity } from "../bridge/app-state.ts";
import { newTabActions, PALETTE_KEYS, showPalette } from "../commands/registry.ts";
import { Keys } from "../ui/keys.tsx";
import type { MenuAction } from "../ui/menu.tsx";
import { attempt } from "../ui/toast.tsx";
import type { WorkspaceRef } from "./extension.ts";

export function EmptyWorkspace({ workspaceRef }: { workspaceRef: WorkspaceRef }) {
  const workspace = useEntity(workspaceRef.host, "workspaces", workspaceRef.workspaceId);
  const all: MenuAction = { label: "All commands", icon: Command, keys: PALETTE_KEYS, run: showPalette };
  return (
    <div className="empty">
      <div className="starters">
        <h1 className="truncate">{workspace?.name}</h1>
        <p className="faint truncate">{workspace?.path}</p>
        {[...newTabActions(workspaceRef), all].map(({ label, icon: Icon, keys, run }) => (
          <button key={label} type="button" className="list-row" onClick={() => attempt(run)}>
            {Icon && <Icon />}
            <span className="grow truncate">{label}</span>
            {keys && <Keys keys={keys} />}
          </button>
        ))}
      </div>
    </div>
  );
}
