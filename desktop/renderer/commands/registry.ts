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
import { type AppCommand, extensions, type Place, type WorkspaceCommand } from "../workbench/extension.ts";
import { goTo, shownPlace } from "../workbench/navigation.ts";
import { activeTab, activeTabset, closeTab, dockOf, openTab, selectedIn, tabsetsOf } from "../workbench/tabs.ts";
import { focusPanel, focusSidebar } from "./focus.ts";
import { pickCommand } from "./palette.tsx";

export const PALETTE_KEYS = "$mod+Shift+P";
export const SIDEBAR_KEYS = "$mod+Shift+B";
export const PANEL_KEYS = "Alt+Shift+KeyB";
export const SETTINGS_KEYS = "$mod+Comma";

/** Everything that can be done from where the user is now. */
export function availableCommands(): AppCommand[] {
  const place = shownPlace();
  const here = place ? workspaceCommands(place).map((command) => ({ ...command, run: () => command.run(place) })) : [];
  return [...here, ...hostCommands(), ...APP_COMMANDS];
}

export function tabStarters(place: Place): MenuAction[] {
  return workspaceCommands(place)
    .filter(({ startsTab }) => startsTab)
    .map(({ title, icon, keys, run }) => ({ label: title, icon, keys: keys?.[0], run: () => run(place) }));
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

/** Moves the active tab to a new split, or, where that would leave nothing behind, opens a terminal there. */
export async function splitTab(place: Place, split: "right" | "bottom"): Promise<void> {
  const tabset = activeTabset(place);
  const tab = selectedIn(tabset)?.data;
  if (tab && tabset && tabset.tabs.length > 1) openTab(place, tab, { split });
  else await newTerminal(place, { split });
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
  { id: "tab.next", title: "Next tab", icon: ArrowRight, keys: ["Alt+Shift+BracketRight"], run: (at) => step(at, 1) },
  {
    id: "tab.previous",
    title: "Previous tab",
    icon: ArrowLeft,
    keys: ["Alt+Shift+BracketLeft"],
    run: (at) => step(at, -1),
  },
  {
    id: "split.right",
    title: "Split right",
    icon: Columns2,
    keys: ["Alt+Shift+Backslash"],
    run: (at) => splitTab(at, "right"),
  },
  {
    id: "split.down",
    title: "Split down",
    icon: Rows2,
    keys: ["Alt+Shift+Minus"],
    run: (at) => splitTab(at, "bottom"),
  },
  { id: "split.next", title: "Focus next split", icon: ArrowRight, keys: ["Alt+Shift+KeyO"], run: focusNextSplit },
  { id: "split.zoom", title: "Zoom or restore split", icon: Maximize2, keys: ["Alt+Shift+KeyZ"], run: toggleZoom },
  { id: "panel", title: "Toggle panel", icon: PanelRight, keys: [PANEL_KEYS], run: togglePanel },
];

function workspaceCommands(place: Place): WorkspaceCommand[] {
  const panels = extensions
    .flatMap((extension) => extension.panels ?? [])
    .map(({ id, title, icon, keys }) => ({
      id: `panel.${id}`,
      title: `Show ${title}`,
      icon,
      keys: keys ? [keys] : [],
      run: () => focusPanel(id),
    }));
  const added = extensions.flatMap(({ commands = [] }) => commands).filter(({ when }) => when?.(place) ?? true);
  return [...added, ...panels, ...LAYOUT_COMMANDS, ...ownCommands(place)];
}

/** The workspace's menu in the sidebar. */
function ownCommands({ host, workspaceId }: Place): WorkspaceCommand[] {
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

async function closeActiveTab(place: Place): Promise<void> {
  const tab = activeTab(place);
  if (tab) await closeTab(place, tab);
}

function step(place: Place, by: 1 | -1): void {
  const { tabs = [], selectedId } = activeTabset(place) ?? {};
  const next = tabs.at((tabs.findIndex(({ id }) => id === selectedId) + by) % tabs.length);
  if (next) openTab(place, next.data);
}

function focusNextSplit(place: Place): void {
  const tabsets = tabsetsOf(place);
  const isInside = document.activeElement?.closest(".dock") != null;
  const at = tabsets.findIndex(({ id }) => id === activeTabset(place)?.id);
  const next = selectedIn(tabsets[(at + (isInside ? 1 : 0)) % tabsets.length]);
  dockOf(place)?.restoreTabset();
  if (next) openTab(place, next.data);
}

function toggleZoom(place: Place): void {
  const dock = dockOf(place);
  const tabset = activeTabset(place);
  if (dock?.getModel().maximizedTabsetId) dock.restoreTabset();
  else if (tabset) dock?.maximizeTabset(tabset.id);
}
