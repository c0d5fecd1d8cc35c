import { type Route, setPreferences, usePreferences } from "../settings/preferences.ts";
import { type WorkspaceRef, workspaceKey } from "./extension.ts";

export function goTo(route: Route): void {
  setPreferences({ route });
}

export function showWorkspace({ host, workspaceId }: WorkspaceRef): void {
  if (!isShown({ host, workspaceId })) goTo({ page: "workspace", host, workspaceId });
}

export function showPanel(id: string): void {
  setPreferences({ panel: id, panelOpen: true });
}

export function shownWorkspace(route = usePreferences.getState().route): WorkspaceRef | undefined {
  return route.page === "workspace" ? route : undefined;
}

export function isShown(workspaceRef: WorkspaceRef, route = usePreferences.getState().route): boolean {
  return route.page === "workspace" && workspaceKey(route) === workspaceKey(workspaceRef);
}

export function useIsShown(workspaceRef: WorkspaceRef): boolean {
  return usePreferences(({ route }) => isShown(workspaceRef, route));
}
