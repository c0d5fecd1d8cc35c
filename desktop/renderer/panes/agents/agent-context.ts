import { createContext, use } from "react";
import { useEntity } from "../../bridge/app-state.ts";
import type { WorkspaceRef } from "../../workbench/extension.ts";

/** The agent session, and its workspace, that the surrounding tab shows. */
export const AgentContext = createContext<WorkspaceRef & { readonly agent: string }>({
  host: "",
  workspaceId: "",
  agent: "",
});

/** Returns a function that makes a path relative to the workspace. Paths outside the workspace are left unchanged. */
export function useShortPath(): (path: string) => string {
  const { host, workspaceId } = use(AgentContext);
  const root = `${useEntity(host, "workspaces", workspaceId)?.path}/`;
  return (path) => (path.startsWith(root) ? path.slice(root.length) : path);
}
