import { createContext, use } from "react";
import { useEntity } from "../../bridge/app-state.ts";
import type { WorkspaceRef } from "../../workbench/extension.ts";

/** The session that a view is part of. */
export const AgentContext = createContext<WorkspaceRef & { readonly agent: string }>({
  host: "",
  workspaceId: "",
  agent: "",
});

/** Gives a function that shortens a path inside the workspace, and leaves any other as it is. */
export function useShortPath(): (path: string) => string {
  const { host, workspaceId } = use(AgentContext);
  const root = `${useEntity(host, "workspaces", workspaceId)?.path}/`;
  return (path) => (path.startsWith(root) ? path.slice(root.length) : path);
}
