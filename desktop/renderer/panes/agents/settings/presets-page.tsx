import { Copy, Pencil, RotateCcw, Trash2 } from "lucide-react";

import type { Preset } from "#protocol/agents/presets.ts";
import { useCollection } from "../../../bridge/app-state.ts";
import { useRemoteQuery } from "../../../bridge/queries.ts";
import { call } from "../../../bridge/remote.ts";
import { IconButton } from "../../../ui/button.tsx";
import { confirm } from "../../../ui/dialog.tsx";
import { showOverlay } from "../../../ui/overlays.tsx";
import { Setting } from "../../../ui/setting.tsx";
import { Badge, Pending } from "../../../ui/states.tsx";
import { attempt, copyText } from "../../../ui/toast.tsx";
import { PresetDialog } from "./preset-dialog.tsx";
import { SettingsList } from "./settings-list.tsx";

export default function PresetsPage({ host }: { host: string }) {
  const savedPresets = useCollection(host, "agentPresets");
  const { data, error, reload } = useRemoteQuery(host, "agent.preset.list", {}, { reloadOn: savedPresets });
  const edit = async (id?: string) => {
    const definition = id === undefined ? undefined : await call(host, "agent.preset.get", { name: id });
    await showOverlay((close) => <PresetDialog {...{ host, id, definition, close }} />);
    reload();
  };
  const remove = async ({ id, name, builtIn }: Preset) => {
    const action = builtIn ? "Reset" : "Delete";
    const description = builtIn ? "Your changes to it are dropped." : "Agents that run from it go on.";
    if (await confirm({ title: `${action} ${name}?`, description, action, danger: true }))
      await call(host, "agent.preset.delete", { name: id });
  };
  return (
    <SettingsList
      host={host}
      title="Presets"
      description="How each agent is started."
      addLabel="Add preset"
      onAdd={edit}
    >
      {!data && <Pending online {...{ error, reload }} />}
      {data?.map((preset) => {
        const { id, name, installed, install, provider, kind, asks, builtIn } = preset;
        const facts = [
          id !== name && id,
          kind === "terminal" ? "in a terminal" : "with a timeline",
          !asks && "never asks",
          provider && `provider ${provider}`,
        ];
        return (
          <Setting
            key={id}
            title={
              <>
                {name}
                <Badge tone={installed ? "success" : "neutral"}>{installed ? "Installed" : "Not installed"}</Badge>
              </>
            }
            description={!installed && install ? <code>{install}</code> : facts.filter(Boolean).join(" · ")}
          >
            {!installed && install && (
              <IconButton
                icon={Copy}
                label={`Copy the command that installs ${name}`}
                onClick={() => copyText(install)}
              />
            )}
            <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => attempt(() => edit(id))} />
            <IconButton
              icon={builtIn ? RotateCcw : Trash2}
              label={`${builtIn ? "Reset" : "Delete"} ${name}`}
              onClick={() => attempt(() => remove(preset))}
            />
          </Setting>
        );
      })}
    </SettingsList>
  );
}
