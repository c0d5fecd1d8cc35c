import { useEffect, useEffectEvent } from "react";
import type { TabProps } from "./extension.ts";
import { focusTarget, useFocusRequest } from "./tabs.ts";

/** Calls `focus` when the user opens or selects this tab. Pass undefined until the view is ready to be focused. */
export function useTabFocus({ workspaceRef, tab, visible }: TabProps, focus: (() => void) | undefined): void {
  // Select the request object, not a boolean: a second request may arrive before React has rendered the clearing of the
  // first, and a boolean would not change.
  const wanted = useFocusRequest((request) =>
    request.target === focusTarget(workspaceRef, tab) ? request : undefined,
  );
  const applyFocus = useEffectEvent(() => focus?.());
  const canFocus = visible && focus !== undefined;
  useEffect(() => {
    if (!wanted || !canFocus) return;
    useFocusRequest.setState({}, true);
    // The view may become ready long after the request, so do not take the focus if the user has put it elsewhere.
    if (document.activeElement === document.body) applyFocus();
  }, [wanted, canFocus]);
}
