import { FileQuestion } from "lucide-react";
import { type SyntheticEvent, useEffect, useRef } from "react";
import { useParentTabState } from "react-resizable-panels";
import { Boundary, Empty } from "../ui/states.tsx";
import { type Tab, tabKindOf, type WorkspaceRef } from "./extension.ts";
import { useIsShown } from "./navigation.ts";
import { focusTarget, useFocusRequest } from "./tabs.ts";

export function TabContent({ workspaceRef, tab }: { workspaceRef: WorkspaceRef; tab: Tab }) {
  const state = useParentTabState();
  const visible = useIsShown(workspaceRef) && state?.isVisible === true;
  const element = useRef<HTMLDivElement>(null);
  const wanted = useFocusRequest(({ target }) => target === focusTarget(workspaceRef, tab));
  useEffect(() => {
    if (wanted) activateSplit(element.current);
  }, [wanted, state?.tabsetId]);
  const onUse = ({ target }: SyntheticEvent) => activateSplit(target instanceof Element ? target : null);
  const View = tabKindOf(tab)?.View;
  return (
    <div ref={element} className="fill" onFocusCapture={onUse} onPointerDownCapture={onUse}>
      <Boundary>
        {View ? (
          <View workspaceRef={workspaceRef} tab={tab} visible={visible} />
        ) : (
          <Empty icon={FileQuestion} title="This tab needs a newer version of the app" />
        )}
      </Boundary>
    </div>
  );
}

/**
 * The layout library renders a tab's content through a portal, so the split does not notice when that content gets the
 * focus. The library has no call that activates a split, so send the event that it listens for.
 */
function activateSplit(within: Element | null): void {
  within?.closest("[data-tabset]:not([data-tabset-active])")?.dispatchEvent(new FocusEvent("focusin"));
}
