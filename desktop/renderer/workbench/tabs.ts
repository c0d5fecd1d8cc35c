import type { TabNode, TabsetNode, WorkspaceImperativeHandle, WorkspaceNode } from "react-resizable-panels";
import { create } from "zustand";
import { type Tab, tabKindOf, type WorkspaceRef, workspaceKey } from "./extension.ts";
import { isShown, showWorkspace } from "./navigation.ts";
import { panelHasFocus } from "./shown-panel.ts";

export type Dock = WorkspaceImperativeHandle<Tab>;

export interface OpenOptions {
  /** Opens the tab in a new split beside the active one. */
  readonly split?: "right" | "bottom";
  /** Leaves the focus where it is. */
  readonly keepFocus?: boolean;
}

const docks = new Map<string, Dock>();
/** Actions that were requested before a workspace's layout had loaded. They run when its dock registers. */
const pendingActions = new Map<string, ((dock: Dock) => void)[]>();

/** The tab that should take the focus as soon as its view is ready. */
export const useFocusRequest = create<{ readonly target?: string }>(() => ({}));

export function registerDock(workspaceRef: WorkspaceRef, dock: Dock): () => void {
  const key = workspaceKey(workspaceRef);
  docks.set(key, dock);
  for (const action of pendingActions.get(key) ?? []) action(dock);
  pendingActions.delete(key);
  return () => docks.delete(key);
}

export function dockOf(workspaceRef: WorkspaceRef): Dock | undefined {
  return docks.get(workspaceKey(workspaceRef));
}

/** Shows the workspace, and the tab in it. A tab that is open already is selected and gets the new params. */
export function openTab(workspaceRef: WorkspaceRef, tab: Tab, { split, keepFocus }: OpenOptions = {}): void {
  showWorkspace(workspaceRef);
  const open = (dock: Dock) => {
    const id = tabId(tab);
    const tabset = activeTabset(workspaceRef);
    const target = split && tabset?.tabs.length ? { region: split, tabsetId: tabset.id } : undefined;
    if (!dock.addTab({ id, data: tab }, { target })) {
      dock.updateTab(id, { data: tab });
      if (target) dock.moveTab(id, target);
    }
    if (!keepFocus) focusTab(workspaceRef, tab);
  };
  const dock = dockOf(workspaceRef);
  if (dock) open(dock);
  else
    pendingActions.set(workspaceKey(workspaceRef), [...(pendingActions.get(workspaceKey(workspaceRef)) ?? []), open]);
}

/** Closes a tab after running its `beforeClose`, which may ask the user. Returns false if the tab was kept open. */
export async function closeTab(workspaceRef: WorkspaceRef, tab: Tab): Promise<boolean> {
  if ((await tabKindOf(tab)?.beforeClose?.(workspaceRef, tab)) === false) return false;
  removeTab(workspaceRef, tab);
  const next = activeTab(workspaceRef);
  // A shell that exits closes its own tab, so do not take the focus from a user who is typing elsewhere.
  if (next && isShown(workspaceRef) && !panelHasFocus()) focusTab(workspaceRef, next);
  return true;
}

/** Removes a tab without running its `beforeClose`, for example when its file or session was deleted. */
export function removeTab(workspaceRef: WorkspaceRef, tab: Tab): void {
  dockOf(workspaceRef)?.closeTab(tabId(tab));
}

/**
 * Asks a tab to take the focus. The focused element is blurred at once, for two reasons: keys typed while the tab loads
 * must not go to it, and Chromium loses the scroll position of an editor that is moved while focused.
 */
export function focusTab(workspaceRef: WorkspaceRef, tab: Tab): void {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement && !focused.closest("[role=dialog]")) focused.blur();
  useFocusRequest.setState({ target: focusTarget(workspaceRef, tab) }, true);
}

export function openTabs(workspaceRef: WorkspaceRef): Tab[] {
  return tabsetsOf(workspaceRef).flatMap((tabset) => tabset.tabs.map((node) => node.data));
}

export function activeTab(workspaceRef: WorkspaceRef): Tab | undefined {
  return selectedIn(activeTabset(workspaceRef))?.data;
}

export function activeTabset(workspaceRef: WorkspaceRef): TabsetNode<Tab> | undefined {
  const id = dockOf(workspaceRef)?.getActiveTabsetId();
  const tabsets = tabsetsOf(workspaceRef);
  return tabsets.find((tabset) => tabset.id === id) ?? tabsets[0];
}

export function selectedIn(tabset: TabsetNode<Tab> | undefined): TabNode<Tab> | undefined {
  return tabset?.tabs.find(({ id }) => id === tabset.selectedId);
}

export function tabsetsOf(workspaceRef: WorkspaceRef): TabsetNode<Tab>[] {
  const within = (node: WorkspaceNode<Tab>): TabsetNode<Tab>[] =>
    node.type === "tabset" ? [node] : node.children.flatMap(within);
  const root = dockOf(workspaceRef)?.getModel().root;
  return root ? within(root) : [];
}

export function tabId({ kind, key }: Tab): string {
  return `${kind}:${encodeURIComponent(key)}`;
}

export function focusTarget(workspaceRef: WorkspaceRef, tab: Tab): string {
  return `${workspaceKey(workspaceRef)}\n${tabId(tab)}`;
}
