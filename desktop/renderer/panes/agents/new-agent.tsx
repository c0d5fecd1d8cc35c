import { Bot, Settings, SquareTerminal } from "lucide-react";
import { collectionOf, useAppState, useOnline } from "../../bridge/app-state.ts";
import { useRemoteQuery } from "../../bridge/queries.ts";
import { call } from "../../bridge/remote.ts";
import { showSettings } from "../../settings/show-settings.tsx";
import { askText, confirm } from "../../ui/dialog.tsx";
import { showOverlay } from "../../ui/overlays.tsx";
import { Picker, type PickerItem } from "../../ui/picker.tsx";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { openTab } from "../../workbench/tabs.ts";
import { emptyPickerMessage } from "../common/empty-picker-message.ts";
import { splitCommand } from "./command-line.ts";
import { openSession } from "./sessions.ts";

type Picked = PickerItem & { readonly run: () => Promise<unknown> };

export async function newAgent(workspaceRef: WorkspaceRef): Promise<void> {
  await (await showOverlay<Picked>((close) => <PresetPicker workspaceRef={workspaceRef} close={close} />))?.run();
}

function PresetPicker({ workspaceRef, close }: { workspaceRef: WorkspaceRef; close: (picked?: Picked) => void }) {
  const { host, workspaceId: workspace } = workspaceRef;
  const online = useOnline(host);
  const { data, error } = useRemoteQuery(host, "agent.preset.list", {});
  const installedFirst = data?.toSorted((one, other) => Number(other.installed) - Number(one.installed)) ?? [];
  const presets = installedFirst.map(
    ({ id, name, kind, provider, asks, installed }): Picked => ({
      id,
      label: name,
      detail: !installed ? "Not installed" : kind === "terminal" ? "In a terminal" : (provider ?? undefined),
      icon: kind === "terminal" ? SquareTerminal : Bot,
      group: "Presets",
      async run() {
        if (kind === "terminal") {
          const terminal = await call(host, "agent.terminal", { workspace, preset: id });
          return openTab(workspaceRef, { kind: "terminal", key: terminal.id });
        }
        if (asks) return start(workspaceRef, { preset: id });
        const description = `${name} never asks before it edits files or runs commands.`;
        if (await confirm({ title: "Start with full access?", description, action: "Start", danger: true }))
          await start(workspaceRef, { preset: id, access: "full" });
      },
    }),
  );
  const others: Picked[] = [
    {
      id: " command",
      label: "Run a command…",
      icon: SquareTerminal,
      group: "Other",
      run: () => startCommand(workspaceRef),
    },
    { id: " settings", label: "Edit presets…", icon: Settings, group: "Other", run: () => showSettings("agents") },
  ];
  return (
    <Picker
      label="New agent"
      placeholder="Start an agent"
      items={data ? [...presets, ...others] : []}
      empty={emptyPickerMessage(online, error, data && "No preset matches.")}
      close={close}
    />
  );
}

async function startCommand(workspaceRef: WorkspaceRef): Promise<void> {
  const text = await askText({
    title: "Run an agent",
    description: "Any program on the host that speaks the Agent Client Protocol.",
    label: "Command",
    action: "Start",
    submit: splitCommand,
  });
  if (text) await start(workspaceRef, { command: splitCommand(text) });
}

/** An agent can be slow to start, so open its tab as soon as the host lists the session, before the call returns. */
async function start(
  workspaceRef: WorkspaceRef,
  what: { preset?: string; command?: string[]; access?: "full" },
): Promise<void> {
  const { host, workspaceId } = workspaceRef;
  const known = new Set(collectionOf(host, "agents").map(({ id }) => id));
  let opened: string | undefined;
  const stop = useAppState.subscribe(() => {
    const session = collectionOf(host, "agents").find((one) => one.workspaceId === workspaceId && !known.has(one.id));
    if (!session || opened) return;
    opened = session.id;
    openSession(host, session);
  });
  const session = await call(host, "agent.create", { workspace: workspaceId, ...what }).finally(stop);
  if (session.id !== opened) openSession(host, session);
}
