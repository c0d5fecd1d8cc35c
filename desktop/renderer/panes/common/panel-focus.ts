import { useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import { showPanel } from "../../workbench/navigation.ts";
import { useFocusRequest } from "../../workbench/tabs.ts";

const useRequest = create<{ readonly panel?: string; readonly path?: string }>(() => ({}));

/** Shows a panel and gives it the keyboard, at a path if it lists any. */
export function focusPanel(panel: string, path?: string): void {
  showPanel(panel);
  // Until the panel has loaded, what is typed for it must reach neither a terminal nor a tab that loads sooner.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  useFocusRequest.setState({}, true);
  useRequest.setState({ panel, path }, true);
}

export function usePanelFocus(panel: string, ready: boolean, focus: (path: string | undefined) => void): void {
  const request = useRequest();
  const take = useEffectEvent(focus);
  useEffect(() => {
    if (request.panel !== panel || !ready) return;
    useRequest.setState({}, true);
    if (document.activeElement === document.body) take(request.path);
  }, [request, panel, ready]);
}
