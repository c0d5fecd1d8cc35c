import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { MenuEntry } from "../ui/menu.tsx";

/** One workspace of one host. */
export interface WorkspaceRef {
  readonly host: string;
  readonly workspaceId: string;
}

/** Plain data, which is kept with the workspace's layout. */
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
  /** A dot, with what it means. */
  readonly mark?: { readonly tone: "neutral" | "accent" | "warning" | "danger"; readonly label: string };
}

export interface TabProps {
  readonly workspaceRef: WorkspaceRef;
  readonly tab: Tab;
  /** False while another tab or workspace covers it. It stays mounted. */
  readonly visible: boolean;
}

export interface TabKind {
  /** Mounted when the tab is first seen. Give a `lazy` one. */
  readonly View: ComponentType<TabProps>;
  /** A hook. It runs for tabs that were never seen too, so it must not need the view's code. */
  readonly useLabel: (workspaceRef: WorkspaceRef, tab: Tab) => TabLabel;
  /** Runs when the user closes the tab. False keeps it open. */
  readonly beforeClose?: (workspaceRef: WorkspaceRef, tab: Tab) => boolean | Promise<boolean>;
  readonly menu?: (workspaceRef: WorkspaceRef, tab: Tab) => readonly MenuEntry[];
}

/** A page of the right-hand panel. */
export interface SidePanel {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  readonly keys?: string;
  /** Mounted when first seen in a workspace, and kept while that workspace is among the recent ones. */
  readonly View: ComponentType<{ readonly workspaceRef: WorkspaceRef; readonly visible: boolean }>;
}

interface CommandLook {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  /** Shortcuts as tinykeys takes them. The first is the one shown. */
  readonly keys?: readonly string[];
}

export interface AppCommand extends CommandLook {
  readonly run: () => unknown;
}

/** Offered while a workspace is shown. */
export interface WorkspaceCommand extends CommandLook {
  /** Lists it under the tab bar's plus, and in an empty workspace. */
  readonly startsTab?: boolean;
  readonly when?: (workspaceRef: WorkspaceRef) => boolean;
  readonly run: (workspaceRef: WorkspaceRef) => unknown;
}

export interface SettingsPage {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  /** Gets the host that the window is on. */
  readonly View: ComponentType<{ readonly host: string }>;
}

/** What one feature adds to the workbench. It is part of the first load, so its views are `lazy`. */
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

/** Filled before the first render. */
export const extensions: Extension[] = [];

export function tabKindOf(tab: Tab): TabKind | undefined {
  return extensions.find(({ tabKinds }) => tabKinds && Object.hasOwn(tabKinds, tab.kind))?.tabKinds?.[tab.kind];
}

export function workspaceKey({ host, workspaceId }: WorkspaceRef): string {
  return `${host}\n${workspaceId}`;
}
