import { useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import { showPanel } from "../../workbench/navigation.ts";
import { useFocusRequest } from "../../workbench/tabs.ts";

const usePanelFocusRequest = create<{ readonly panel?: string; readonly path?: string }>(() => ({}));

/** Shows a side panel and focuses it. A panel that lists files also selects `path`. */
export function focusPanel(panel: string, path?: string): void {
  showPanel(panel);
  // Drop the focus and any pending tab focus now, so that keys typed while the panel loads go to no terminal or tab.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  useFocusRequest.setState({}, true);
  usePanelFocusRequest.setState({ panel, path }, true);
}

export function usePanelFocus(panel: string, ready: boolean, focus: (path: string | undefined) => void): void {
  const request = usePanelFocusRequest();
  const applyFocus = useEffectEvent(focus);
  useEffect(() => {
    if (request.panel !== panel || !ready) return;
    usePanelFocusRequest.setState({}, true);
    if (document.activeElement === document.body) applyFocus(request.path);
  }, [request, panel, ready]);
}
