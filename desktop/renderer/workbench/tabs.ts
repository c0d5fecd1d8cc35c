import type { TabNode, TabsetNode, WorkspaceImperativeHandle, WorkspaceNode } from "react-resizable-panels";
import { create } from "zustand";
import { type Place, placeKey, type Tab, tabKindOf } from "./extension.ts";
import { isShown, showWorkspace } from "./navigation.ts";
import { panelHasKeyboard } from "./shown-panel.ts";

export type Dock = WorkspaceImperativeHandle<Tab>;

export interface OpenOptions {
  /** Opens it in a new split beside the active one. */
  readonly split?: "right" | "bottom";
  /** Leaves the keyboard where it is. */
  readonly keepFocus?: boolean;
}

const docks = new Map<string, Dock>();
/** What was asked of a workspace before its layout had loaded. */
const waiting = new Map<string, ((dock: Dock) => void)[]>();

/** The tab that should take the keyboard as soon as its view can. */
export const useFocusRequest = create<{ readonly target?: string }>(() => ({}));

export function registerDock(place: Place, dock: Dock): () => void {
  const key = placeKey(place);
  docks.set(key, dock);
  for (const action of waiting.get(key) ?? []) action(dock);
  waiting.delete(key);
  return () => docks.delete(key);
}

export function dockOf(place: Place): Dock | undefined {
  return docks.get(placeKey(place));
}

/** Shows the workspace, and the tab in it. A tab that is open already is selected and gets the new params. */
export function openTab(place: Place, tab: Tab, { split, keepFocus }: OpenOptions = {}): void {
  showWorkspace(place);
  const open = (dock: Dock) => {
    const id = tabId(tab);
    const tabset = activeTabset(place);
    const target = split && tabset?.tabs.length ? { region: split, tabsetId: tabset.id } : undefined;
    if (!dock.addTab({ id, data: tab }, { target })) {
      dock.updateTab(id, { data: tab });
      if (target) dock.moveTab(id, target);
    }
    if (!keepFocus) focusTab(place, tab);
  };
  const dock = dockOf(place);
  if (dock) open(dock);
  else waiting.set(placeKey(place), [...(waiting.get(placeKey(place)) ?? []), open]);
}

/** Closes a tab as the user would, so its kind may ask first. False if the user chose to keep it. */
export async function closeTab(place: Place, tab: Tab): Promise<boolean> {
  if ((await tabKindOf(tab)?.beforeClose?.(place, tab)) === false) return false;
  removeTab(place, tab);
  const next = activeTab(place);
  // A shell that exits closes its own tab, while the user may be typing elsewhere.
  if (next && isShown(place) && !panelHasKeyboard()) focusTab(place, next);
  return true;
}

/** Takes a tab away without asking, as when what it showed is gone. */
export function removeTab(place: Place, tab: Tab): void {
  dockOf(place)?.closeTab(tabId(tab));
}

/**
 * The keyboard leaves where it is at once: keys typed while the tab loads must not act there, and Chromium loses the
 * scroll position of an editor that is moved while it has the focus.
 */
export function focusTab(place: Place, tab: Tab): void {
  const holder = document.activeElement;
  if (holder instanceof HTMLElement && !holder.closest("[role=dialog]")) holder.blur();
  useFocusRequest.setState({ target: focusTarget(place, tab) }, true);
}

export function openTabs(place: Place): Tab[] {
  return tabsetsOf(place).flatMap((tabset) => tabset.tabs.map((node) => node.data));
}

export function activeTab(place: Place): Tab | undefined {
  return selectedIn(activeTabset(place))?.data;
}

export function activeTabset(place: Place): TabsetNode<Tab> | undefined {
  const id = dockOf(place)?.getActiveTabsetId();
  const tabsets = tabsetsOf(place);
  return tabsets.find((tabset) => tabset.id === id) ?? tabsets[0];
}

export function selectedIn(tabset: TabsetNode<Tab> | undefined): TabNode<Tab> | undefined {
  return tabset?.tabs.find(({ id }) => id === tabset.selectedId);
}

export function tabsetsOf(place: Place): TabsetNode<Tab>[] {
  const within = (node: WorkspaceNode<Tab>): TabsetNode<Tab>[] =>
    node.type === "tabset" ? [node] : node.children.flatMap(within);
  const root = dockOf(place)?.getModel().root;
  return root ? within(root) : [];
}

export function tabId({ kind, key }: Tab): string {
  return `${kind}:${encodeURIComponent(key)}`;
}

export function focusTarget(place: Place, tab: Tab): string {
  return `${placeKey(place)}\n${tabId(tab)}`;
}
