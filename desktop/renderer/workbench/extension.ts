import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { MenuEntry } from "../ui/menu.tsx";

/** Identifies a workspace on a host. */
export interface WorkspaceRef {
  readonly host: string;
  readonly workspaceId: string;
}

/** Identifies a tab. It must be plain JSON, because it is saved in the workspace's layout. */
export interface Tab {
  readonly kind: string;
  /** What the tab shows, such as a path or an id. A workspace has one tab for each kind and key. */
  readonly key: string;
  /** Opening the tab again replaces these. */
  readonly params?: Readonly<Record<string, string | number | boolean>>;
}

export interface TabLabel {
  readonly title: string;
  readonly icon: LucideIcon;
  readonly tooltip?: string;
  /** A status dot on the tab, with a label that explains it. */
  readonly mark?: { readonly tone: "neutral" | "accent" | "warning" | "danger"; readonly label: string };
}

export interface TabProps {
  readonly workspaceRef: WorkspaceRef;
  readonly tab: Tab;
  /** False while another tab or workspace is shown instead. The view stays mounted. */
  readonly visible: boolean;
}

export interface TabKind {
  /** Mounted when the tab is first shown. Wrap it in `lazy`. */
  readonly View: ComponentType<TabProps>;
  /** A React hook. It also runs for tabs that have never been shown, so it must not import the view's code. */
  readonly useLabel: (workspaceRef: WorkspaceRef, tab: Tab) => TabLabel;
  /** Runs when the user closes the tab. Return false to keep the tab open. */
  readonly beforeClose?: (workspaceRef: WorkspaceRef, tab: Tab) => boolean | Promise<boolean>;
  readonly menu?: (workspaceRef: WorkspaceRef, tab: Tab) => readonly MenuEntry[];
}

/** A page of the right-hand panel. */
export interface SidePanel {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  readonly keys?: string;
  /** Mounted when first shown in a workspace, and kept while that workspace is among the recently shown ones. */
  readonly View: ComponentType<{ readonly workspaceRef: WorkspaceRef; readonly visible: boolean }>;
}

interface CommandBase {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  /** Shortcuts in tinykeys syntax. Menus show the first one. */
  readonly keys?: readonly string[];
}

export interface AppCommand extends CommandBase {
  readonly run: () => unknown;
}

/** Offered while a workspace is shown. */
export interface WorkspaceCommand extends CommandBase {
  /** If true, the command is also listed in the tab bar's "New tab" menu and in an empty workspace. */
  readonly opensTab?: boolean;
  readonly when?: (workspaceRef: WorkspaceRef) => boolean;
  readonly run: (workspaceRef: WorkspaceRef) => unknown;
}

export interface SettingsPage {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  /** Receives the host that the window currently shows. */
  readonly View: ComponentType<{ readonly host: string }>;
}

/** What one feature adds to the workbench. Extensions are loaded at start-up, so their views should be `lazy`. */
export interface Extension {
  readonly tabKinds?: Readonly<Record<string, TabKind>>;
  readonly panels?: readonly SidePanel[];
  readonly commands?: readonly WorkspaceCommand[];
  readonly settings?: readonly SettingsPage[];
  /** Shown on a workspace's row in the sidebar. */
  readonly WorkspaceBadge?: ComponentType<{ readonly workspaceRef: WorkspaceRef }>;
  /** Rows under the shown workspace in the sidebar. */
  readonly WorkspaceRows?: ComponentType<{ readonly workspaceRef: WorkspaceRef }>;
  /** Shown at the right of the status bar. */
  readonly StatusItem?: ComponentType<{ readonly workspaceRef: WorkspaceRef }>;
  /** Mounted once for each host, whatever is shown. */
  readonly HostWatcher?: ComponentType<{ readonly host: string }>;
}

/** `main.tsx` fills this list before the first render. */
export const extensions: Extension[] = [];

export function tabKindOf(tab: Tab): TabKind | undefined {
  return extensions.find(({ tabKinds }) => tabKinds && Object.hasOwn(tabKinds, tab.kind))?.tabKinds?.[tab.kind];
}

export function workspaceKey({ host, workspaceId }: WorkspaceRef): string {
  return `${host}\n${workspaceId}`;
}
