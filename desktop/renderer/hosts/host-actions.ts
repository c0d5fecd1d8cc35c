import { FolderPlus, Plug, SlidersHorizontal, Trash2, Unplug } from "lucide-react";
import type { HostView } from "#desktop/bridge/views.ts";
import { hasCode } from "#protocol/errors.ts";
import { bridge } from "../bridge/connection.ts";
import { addProject } from "../projects/project-actions.tsx";
import type { MenuEntry } from "../ui/menu.tsx";
import { goTo, showWorkspace } from "../workbench/navigation.ts";

export const HOME_WORKSPACE = "home";

/** Starts connecting, or retries at once if a retry is scheduled. Returns the host's id. */
export async function connect(target: string, options: { pair?: boolean } = {}): Promise<string> {
  return (await bridge().call("host.connect", { host: target, ...options })).host;
}

/** Connects to a host. The window shows the connection steps, and then the host's home workspace. */
export async function openHost(target: string): Promise<void> {
  showWorkspace({ host: await connect(target), workspaceId: HOME_WORKSPACE });
}

export async function disconnect(host: string): Promise<void> {
  await bridge().call("host.disconnect", { host });
}

export async function removeHost(host: string): Promise<void> {
  await bridge().call("host.remove", { host });
}

/** A revoked device can connect only by pairing again, which the user must request explicitly. */
export function isRevoked({ error }: HostView): boolean {
  return hasCode(error, "device_revoked");
}

export function isConnectedOrConnecting({ phase }: HostView): boolean {
  return phase !== "disconnected" && phase !== "failed";
}

export function hostMenu(host: HostView): MenuEntry[] {
  const { id } = host;
  return [
    host.phase === "ready" && { label: "Add a project…", icon: FolderPlus, run: () => addProject(id) },
    { label: "Manage", icon: SlidersHorizontal, run: () => goTo({ page: "host", host: id }) },
    "separator",
    isConnectedOrConnecting(host)
      ? { label: "Disconnect", icon: Unplug, run: () => disconnect(id) }
      : { label: "Connect", icon: Plug, run: () => openHost(id) },
    { label: "Remove from the list", icon: Trash2, run: () => removeHost(id) },
  ];
}
