import { useSyncExternalStore } from "react";
import { create } from "zustand";
import { store, stored } from "../bridge/storage.ts";
import { attempt } from "../ui/toast.tsx";
import type { WorkspaceRef } from "../workbench/extension.ts";

/** What the middle of the window shows. */
export type Route =
  | { readonly page: "connect" }
  | { readonly page: "host"; readonly host: string }
  | ({ readonly page: "workspace" } & WorkspaceRef);

export interface Preferences {
  readonly theme: "system" | "light" | "dark";
  /** The font size of terminals and editors, in pixels. */
  readonly codeSize: number;
  readonly screenReader: boolean;
  readonly route: Route;
  readonly sidebarOpen: boolean;
  readonly sidebarWidth: number;
  readonly panelOpen: boolean;
  readonly panelWidth: number;
  readonly panel?: string;
  /** The projects that are folded in the sidebar. */
  readonly folded: readonly string[];
}

const KEY = "preferences";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const usePreferences = create<Preferences>(() => ({
  theme: "system",
  codeSize: 13,
  screenReader: false,
  route: { page: "connect" },
  sidebarOpen: true,
  sidebarWidth: 240,
  panelOpen: true,
  panelWidth: 290,
  folded: [],
}));

export async function loadPreferences(): Promise<void> {
  usePreferences.subscribe(({ theme, codeSize }) => {
    document.documentElement.dataset.theme = theme;
    document.documentElement.style.setProperty("--size-code", `${codeSize}px`);
  });
  usePreferences.setState({ ...(await stored<Preferences>(KEY)) });
}

export function setPreferences(changes: Partial<Preferences>): void {
  usePreferences.setState(changes);
  attempt(() => store(KEY, usePreferences.getState()));
}

export function useIsDark(): boolean {
  const theme = usePreferences((preferences) => preferences.theme);
  const system = useSyncExternalStore(onSystemTheme, () => systemIsDark.matches);
  return theme === "system" ? system : theme === "dark";
}

function onSystemTheme(listener: () => void): () => void {
  systemIsDark.addEventListener("change", listener);
  return () => systemIsDark.removeEventListener("change", listener);
}
