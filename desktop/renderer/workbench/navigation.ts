import { type Route, setPreferences, usePreferences } from "../settings/preferences.ts";
import { type Place, placeKey } from "./extension.ts";

export function goTo(route: Route): void {
  setPreferences({ route });
}

export function showWorkspace({ host, workspaceId }: Place): void {
  if (!isShown({ host, workspaceId })) goTo({ page: "workspace", host, workspaceId });
}

export function showPanel(id: string): void {
  setPreferences({ panel: id, panelOpen: true });
}

export function shownPlace(route = usePreferences.getState().route): Place | undefined {
  return route.page === "workspace" ? route : undefined;
}

export function isShown(place: Place, route = usePreferences.getState().route): boolean {
  return route.page === "workspace" && placeKey(route) === placeKey(place);
}

export function useIsShown(place: Place): boolean {
  return usePreferences(({ route }) => isShown(place, route));
}
