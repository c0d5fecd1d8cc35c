import { Server } from "lucide-react";
import { collectionOf, useAppState } from "../bridge/app-state.ts";
import { hostName } from "../hosts/host-display.tsx";
import { workspaceIcon } from "../projects/workspace-icon.ts";
import { showOverlay } from "../ui/overlays.tsx";
import { Picker, type PickerItem } from "../ui/picker.tsx";
import type { AppCommand } from "../workbench/extension.ts";
import { goTo, showWorkspace } from "../workbench/navigation.ts";

interface Choice extends PickerItem {
  readonly run: () => unknown;
}

/** Shows a picker with these commands plus every workspace and host, and runs the chosen entry. */
export async function pickCommand(commands: readonly AppCommand[]): Promise<void> {
  const items: Choice[] = [
    ...commands.map(({ title, keys, ...rest }) => ({ ...rest, label: title, keys: keys?.[0], group: "Commands" })),
    ...destinations(),
  ];
  const placeholder = commands.length > 0 ? "Type a command, or a workspace's name" : "Go to a workspace or a host";
  const picked = await showOverlay<Choice>((close) => (
    <Picker label="Command palette" placeholder={placeholder} items={items} close={close} />
  ));
  await picked?.run();
}

function destinations(): Choice[] {
  const { hosts } = useAppState.getState();
  const workspaces = hosts.flatMap(({ id: host }) =>
    collectionOf(host, "workspaces").map((workspace) => {
      const project = collectionOf(host, "projects").find(({ id }) => id === workspace.projectId);
      const state = workspace.state === "active" ? undefined : workspace.state;
      return {
        id: `workspace ${host} ${workspace.id}`,
        label: workspace.name,
        detail: [project?.name, hostName(host), state].filter(Boolean).join(" · "),
        icon: workspaceIcon(workspace),
        group: "Workspaces",
        run: () => showWorkspace({ host, workspaceId: workspace.id }),
      };
    }),
  );
  const pages = hosts.map(({ id: host }) => ({
    id: `host ${host}`,
    label: hostName(host),
    icon: Server,
    group: "Hosts",
    run: () => goTo({ page: "host", host }),
  }));
  return [...workspaces, ...pages];
}
