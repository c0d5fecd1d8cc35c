import { setPreferences } from "../settings/preferences.ts";
import { showPanel } from "../workbench/navigation.ts";
import { panelHasKeyboard, shownPanel } from "../workbench/shown-panel.ts";

// A terminal keeps Tab for itself, so these are the keyboard's ways out of one.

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
    if (panelHasKeyboard()) return;
    const first = shownPanel()?.querySelector<HTMLElement>("input, textarea, [tabindex='0']");
    (first ?? document.querySelector<HTMLElement>(".panel-tabs [aria-selected=true]"))?.focus();
  });
}
