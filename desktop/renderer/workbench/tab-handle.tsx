import { FileQuestion, X } from "lucide-react";
import type { TabRenderProps } from "react-resizable-panels";
import { ContextMenu, type MenuEntry } from "../ui/menu.tsx";
import { Dot } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";
import { type Tab, type TabLabel, tabKindOf, type WorkspaceRef } from "./extension.ts";
import { useIsShown } from "./navigation.ts";
import { closeTab, focusTab, openTab, tabId, tabsetsOf } from "./tabs.ts";

const useUnknownLabel = (_workspaceRef: WorkspaceRef, tab: Tab): TabLabel => ({ title: tab.kind, icon: FileQuestion });

/** A tab's label in the tab bar. Without `props`, it is the preview shown while the tab is dragged. */
export function TabHandle({
  workspaceRef,
  tab,
  props,
}: {
  workspaceRef: WorkspaceRef;
  tab: Tab;
  props?: TabRenderProps;
}) {
  const { title, icon: Icon, tooltip, mark } = (tabKindOf(tab)?.useLabel ?? useUnknownLabel)(workspaceRef, tab);
  const isShown = useIsShown(workspaceRef);
  const close = () => attempt(() => closeTab(workspaceRef, tab));
  return (
    <ContextMenu items={() => menuOf(workspaceRef, tab)}>
      <div
        {...props}
        className="tab"
        title={tooltip}
        onClick={(event) => {
          props?.onClick?.(event);
          focusTab(workspaceRef, tab);
        }}
        // The tab bar has no scrollbar and most mouse wheels are vertical, so turn vertical scrolling into horizontal.
        onWheel={({ currentTarget, deltaY }) => currentTarget.parentElement?.scrollBy({ left: deltaY })}
        onAuxClick={({ button }) => button === 1 && close()}
      >
        <Icon />
        <span className="truncate" ref={isShown && props?.["aria-selected"] ? keepTabInView : undefined}>
          {title}
        </span>
        <span className="tab-end" data-marked={mark !== undefined}>
          {mark && <Dot {...mark} />}
          {/* Not a button, because ARIA allows none inside a tab. Keyboard users close a tab with Delete. */}
          <span
            className="tab-close"
            title="Close"
            aria-hidden
            onPointerDown={(event) => event.stopPropagation()}
            onClick={(event) => {
              event.stopPropagation();
              close();
            }}
          >
            <X />
          </span>
        </span>
      </div>
    </ContextMenu>
  );
}

/** Keeps the selected tab scrolled into view when its title or the tab bar changes size. */
function keepTabInView(title: HTMLElement): () => void {
  const tab = title.parentElement;
  const observer = new ResizeObserver(() => tab?.scrollIntoView({ block: "nearest", inline: "nearest" }));
  for (const element of [tab, tab?.parentElement]) if (element) observer.observe(element);
  return () => observer.disconnect();
}

function menuOf(workspaceRef: WorkspaceRef, tab: Tab): MenuEntry[] {
  const siblings = tabsetsOf(workspaceRef).find(({ tabs }) => tabs.some(({ id }) => id === tabId(tab)))?.tabs ?? [];
  const others = siblings.filter(({ id }) => id !== tabId(tab));
  const disabled = others.length === 0;
  return [
    ...(tabKindOf(tab)?.menu?.(workspaceRef, tab) ?? []),
    "separator",
    { label: "Move to a split at the right", disabled, run: () => openTab(workspaceRef, tab, { split: "right" }) },
    { label: "Move to a split below", disabled, run: () => openTab(workspaceRef, tab, { split: "bottom" }) },
    "separator",
    { label: "Close", run: () => closeTab(workspaceRef, tab) },
    {
      label: "Close others",
      disabled,
      async run() {
        for (const { data } of others) if (!(await closeTab(workspaceRef, data))) return;
      },
    },
  ];
}
