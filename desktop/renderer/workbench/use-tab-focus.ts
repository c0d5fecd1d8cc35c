import { useEffect, useEffectEvent } from "react";
import type { TabProps } from "./extension.ts";
import { focusTarget, useFocusRequest } from "./tabs.ts";

/** Calls `focus` when the user opens or selects this tab. Give none until the view is ready to take the keyboard. */
export function useTabFocus({ workspaceRef, tab, visible }: TabProps, focus: (() => void) | undefined): void {
  // The request itself, since a second may come before the end of the first has been rendered.
  const wanted = useFocusRequest((request) =>
    request.target === focusTarget(workspaceRef, tab) ? request : undefined,
  );
  const take = useEffectEvent(() => focus?.());
  const able = visible && focus !== undefined;
  useEffect(() => {
    if (!wanted || !able) return;
    useFocusRequest.setState({}, true);
    // A view may be ready long after it was asked for, when the user is typing somewhere else.
    if (document.activeElement === document.body) take();
  }, [wanted, able]);
}
