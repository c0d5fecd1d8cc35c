export function shownPanel(): Element | null {
  return document.querySelector("aside .layer[data-covered=false] .layer[data-covered=false]");
}

export function panelHasFocus(): boolean {
  return shownPanel()?.contains(document.activeElement) ?? false;
}
