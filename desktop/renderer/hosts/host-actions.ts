import { FolderPlus, Plug, SlidersHorizontal, Trash2, Unplug } from "lucide-react";
import type { HostView } from "#desktop/bridge/views.ts";
import { bridge } from "../bridge/connection.ts";
import { addProject } from "../projects/project-actions.tsx";
import type { MenuEntry } from "../ui/menu.tsx";
import { goTo, showWorkspace } from "../workbench/navigation.ts";

export const HOME_WORKSPACE = "home";

/** Starts connecting, or tries again now. Gives the host's id. */
export async function connect(target: string): Promise<string> {
  return (await bridge().call("host.connect", { host: target })).host;
}

/** Connects, showing the steps, and then the host's home workspace. */
export async function openHost(target: string): Promise<void> {
  showWorkspace({ host: await connect(target), workspaceId: HOME_WORKSPACE });
}

export async function disconnect(host: string): Promise<void> {
  await bridge().call("host.disconnect", { host });
}

export async function removeHost(host: string): Promise<void> {
  await bridge().call("host.remove", { host });
}

export function isTrying({ phase }: HostView): boolean {
  return phase !== "disconnected" && phase !== "failed";
}

export function hostMenu(host: HostView): MenuEntry[] {
  const { id } = host;
  return [
    host.phase === "ready" && { label: "Add a project…", icon: FolderPlus, run: () => addProject(id) },
    { label: "Manage", icon: SlidersHorizontal, run: () => goTo({ page: "host", host: id }) },
    "separator",
    isTrying(host)
      ? { label: "Disconnect", icon: Unplug, run: () => disconnect(id) }
      : { label: "Connect", icon: Plug, run: () => openHost(id) },
    { label: "Remove from the list", icon: Trash2, run: () => removeHost(id) },
  ];
}
