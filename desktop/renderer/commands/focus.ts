import { setPreferences } from "../settings/preferences.ts";
import { showPanel } from "../workbench/navigation.ts";
import { panelHasFocus, shownPanel } from "../workbench/shown-panel.ts";

// A terminal consumes the Tab key, so keyboard users need these commands to move the focus out of it.

export function focusSidebar(): void {
  setPreferences({ sidebarOpen: true });
  requestAnimationFrame(() => {
    const current = document.querySelector<HTMLElement>(".sidebar [aria-current=true]");
    (current ?? document.querySelector<HTMLElement>(".sidebar button"))?.focus();
  });
}

export function focusPanel(id: string): void {
  showPanel(id);
  requestAnimationFrame(() => {
    if (panelHasFocus()) return;
    const first = shownPanel()?.querySelector<HTMLElement>("input, textarea, [tabindex='0']");
    (first ?? document.querySelector<HTMLElement>(".panel-tabs [aria-selected=true]"))?.focus();
  });
}
