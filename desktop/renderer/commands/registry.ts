import {
  ArrowLeft,
  ArrowLeftRight,
  ArrowRight,
  Columns2,
  Command,
  FolderPlus,
  GitBranchPlus,
  Maximize2,
  PanelLeft,
  PanelRight,
  Plug,
  Rows2,
  Server,
  Settings,
  SunMoon,
  X,
} from "lucide-react";
import { collectionOf, useAppState } from "../bridge/app-state.ts";
import { addProject, newWorkspace, workspaceMenu } from "../projects/project-actions.tsx";
import { setPreferences, usePreferences } from "../settings/preferences.ts";
import { showSettings } from "../settings/show-settings.tsx";
import { newTerminal } from "../terminals/terminal-actions.tsx";
import type { MenuAction } from "../ui/menu.tsx";
import { type AppCommand, extensions, type WorkspaceCommand, type WorkspaceRef } from "../workbench/extension.ts";
import { goTo, shownWorkspace } from "../workbench/navigation.ts";
import { activeTab, activeTabset, closeTab, dockOf, openTab, selectedIn, tabsetsOf } from "../workbench/tabs.ts";
import { focusPanel, focusSidebar } from "./focus.ts";
import { pickCommand } from "./palette.tsx";

export const PALETTE_KEYS = "$mod+Shift+P";
export const SIDEBAR_KEYS = "$mod+Shift+B";
export const PANEL_KEYS = "Alt+Shift+KeyB";
export const SETTINGS_KEYS = "$mod+Comma";

/** The commands that apply to the page that is currently shown. */
export function availableCommands(): AppCommand[] {
  const workspaceRef = shownWorkspace();
  const here = workspaceRef
    ? workspaceCommands(workspaceRef).map((command) => ({ ...command, run: () => command.run(workspaceRef) }))
    : [];
  return [...here, ...hostCommands(), ...APP_COMMANDS];
}

export function newTabActions(workspaceRef: WorkspaceRef): MenuAction[] {
  return workspaceCommands(workspaceRef)
    .filter(({ opensTab }) => opensTab)
    .map(({ title, icon, keys, run }) => ({ label: title, icon, keys: keys?.[0], run: () => run(workspaceRef) }));
}

export function showPalette(): Promise<void> {
  return pickCommand(availableCommands().filter(({ id }) => id !== "palette"));
}

export function toggleSidebar(): void {
  setPreferences({ sidebarOpen: !usePreferences.getState().sidebarOpen });
}

export function togglePanel(): void {
  setPreferences({ panelOpen: !usePreferences.getState().panelOpen });
}

/**
 * Moves the active tab to a new split. If it is the only tab in its split, opens a new terminal in the new split
 * instead.
 */
export async function splitTab(workspaceRef: WorkspaceRef, split: "right" | "bottom"): Promise<void> {
  const tabset = activeTabset(workspaceRef);
  const tab = selectedIn(tabset)?.data;
  if (tab && tabset && tabset.tabs.length > 1) openTab(workspaceRef, tab, { split });
  else await newTerminal(workspaceRef, { split });
}

const APP_COMMANDS: readonly AppCommand[] = [
  { id: "palette", title: "Show all commands", icon: Command, keys: [PALETTE_KEYS, "$mod+K"], run: showPalette },
  {
    id: "switch",
    title: "Switch workspace…",
    icon: ArrowLeftRight,
    keys: ["Alt+Shift+KeyS"],
    run: () => pickCommand([]),
  },
  { id: "connect", title: "Connect to a host…", icon: Plug, run: () => goTo({ page: "connect" }) },
  { id: "sidebar", title: "Toggle sidebar", icon: PanelLeft, keys: [SIDEBAR_KEYS, "$mod+B"], run: toggleSidebar },
  { id: "sidebar.focus", title: "Focus sidebar", icon: PanelLeft, keys: ["Alt+Shift+KeyH"], run: focusSidebar },
  { id: "settings", title: "Settings", icon: Settings, keys: [SETTINGS_KEYS], run: () => showSettings() },
  ...(["light", "dark", "system"] as const).map((theme) => ({
    id: `theme.${theme}`,
    title: `Use the ${theme} theme`,
    icon: SunMoon,
    run: () => setPreferences({ theme }),
  })),
];

const LAYOUT_COMMANDS: readonly WorkspaceCommand[] = [
  { id: "tab.close", title: "Close tab", icon: X, keys: ["Alt+Shift+KeyW", "$mod+W"], run: closeActiveTab },
  {
    id: "tab.next",
    title: "Next tab",
    icon: ArrowRight,
    keys: ["Alt+Shift+BracketRight"],
    run: (workspaceRef) => selectAdjacentTab(workspaceRef, 1),
  },
  {
    id: "tab.previous",
    title: "Previous tab",
    icon: ArrowLeft,
    keys: ["Alt+Shift+BracketLeft"],
    run: (workspaceRef) => selectAdjacentTab(workspaceRef, -1),
  },
  {
    id: "split.right",
    title: "Split right",
    icon: Columns2,
    keys: ["Alt+Shift+Backslash"],
    run: (workspaceRef) => splitTab(workspaceRef, "right"),
  },
  {
    id: "split.down",
    title: "Split down",
    icon: Rows2,
    keys: ["Alt+Shift+Minus"],
    run: (workspaceRef) => splitTab(workspaceRef, "bottom"),
  },
  { id: "split.next", title: "Focus next split", icon: ArrowRight, keys: ["Alt+Shift+KeyO"], run: focusNextSplit },
  { id: "split.zoom", title: "Zoom or restore split", icon: Maximize2, keys: ["Alt+Shift+KeyZ"], run: toggleZoom },
  { id: "panel", title: "Toggle panel", icon: PanelRight, keys: [PANEL_KEYS], run: togglePanel },
];

function workspaceCommands(workspaceRef: WorkspaceRef): WorkspaceCommand[] {
  const panels = extensions
    .flatMap((extension) => extension.panels ?? [])
    .map(({ id, title, icon, keys }) => ({
      id: `panel.${id}`,
      title: `Show ${title}`,
      icon,
      keys: keys ? [keys] : [],
      run: () => focusPanel(id),
    }));
  const fromExtensions = extensions
    .flatMap(({ commands = [] }) => commands)
    .filter(({ when }) => when?.(workspaceRef) ?? true);
  return [...fromExtensions, ...panels, ...LAYOUT_COMMANDS, ...workspaceMenuCommands(workspaceRef)];
}

/** The entries of the workspace's sidebar menu, as commands. */
function workspaceMenuCommands({ host, workspaceId }: WorkspaceRef): WorkspaceCommand[] {
  const workspace = collectionOf(host, "workspaces").find(({ id }) => id === workspaceId);
  const entries = workspace?.projectId ? workspaceMenu(host, workspace) : [];
  return entries
    .filter((entry) => typeof entry === "object")
    .map(({ label, icon = Command, run }) => ({ id: `workspace.${label}`, title: `Workspace: ${label}`, icon, run }));
}

function hostCommands(): AppCommand[] {
  const { route } = usePreferences.getState();
  if (route.page === "connect") return [];
  const { host } = route;
  const page = { id: "host", title: "Manage this host", icon: Server, run: () => goTo({ page: "host", host }) };
  if (!useAppState.getState().collections.has(host)) return [page];
  return [
    ...collectionOf(host, "projects").map((project) => ({
      id: `workspace.new.${project.id}`,
      title: `New workspace in ${project.name}…`,
      icon: GitBranchPlus,
      run: () => newWorkspace(host, project),
    })),
    { id: "project.add", title: "Add a project…", icon: FolderPlus, run: () => addProject(host) },
    page,
  ];
}

async function closeActiveTab(workspaceRef: WorkspaceRef): Promise<void> {
  const tab = activeTab(workspaceRef);
  if (tab) await closeTab(workspaceRef, tab);
}

function selectAdjacentTab(workspaceRef: WorkspaceRef, by: 1 | -1): void {
  const { tabs = [], selectedId } = activeTabset(workspaceRef) ?? {};
  const next = tabs.at((tabs.findIndex(({ id }) => id === selectedId) + by) % tabs.length);
  if (next) openTab(workspaceRef, next.data);
}

function focusNextSplit(workspaceRef: WorkspaceRef): void {
  const tabsets = tabsetsOf(workspaceRef);
  const isInside = document.activeElement?.closest(".dock") != null;
  const at = tabsets.findIndex(({ id }) => id === activeTabset(workspaceRef)?.id);
  const next = selectedIn(tabsets[(at + (isInside ? 1 : 0)) % tabsets.length]);
  dockOf(workspaceRef)?.restoreTabset();
  if (next) openTab(workspaceRef, next.data);
}

function toggleZoom(workspaceRef: WorkspaceRef): void {
  const dock = dockOf(workspaceRef);
  const tabset = activeTabset(workspaceRef);
  if (dock?.getModel().maximizedTabsetId) dock.restoreTabset();
  else if (tabset) dock?.maximizeTabset(tabset.id);
}
