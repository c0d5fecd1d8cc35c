import { KeyRound, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Provider } from "#protocol/agents/presets.ts";
import { VibexError } from "#protocol/errors.ts";
import { collectionOf, useCollection } from "../../../bridge/app-state.ts";
import { call } from "../../../bridge/remote.ts";
import { IconButton } from "../../../ui/button.tsx";
import { confirm, FormDialog } from "../../../ui/dialog.tsx";
import { Checkbox, Field, Input } from "../../../ui/form.tsx";
import { showOverlay } from "../../../ui/overlays.tsx";
import { Setting } from "../../../ui/setting.tsx";
import { Empty } from "../../../ui/states.tsx";
import { attempt } from "../../../ui/toast.tsx";
import { SettingsList } from "./settings-list.tsx";

export default function ProvidersPage({ host }: { host: string }) {
  const providers = useCollection(host, "agentProviders");
  const edit = (provider?: Provider) => showOverlay((close) => <ProviderDialog {...{ host, provider, close }} />);
  const remove = async (name: string) => {
    if (
      await confirm({ title: `Delete ${name}?`, description: "Its key goes with it.", action: "Delete", danger: true })
    )
      await call(host, "agent.provider.delete", { name });
  };
  return (
    <SettingsList
      host={host}
      title="Providers"
      description="A key stays on the host, and is never shown again."
      addLabel="Add provider"
      onAdd={edit}
    >
      {providers.length === 0 && (
        <Empty icon={KeyRound} title="No providers">
          Agents use their own sign-in. Add a provider to give a preset a key, an address or a model.
        </Empty>
      )}
      {providers.map((provider) => {
        const { id, baseUrl, model, hasKey } = provider;
        return (
          <Setting
            key={id}
            title={id}
            description={[baseUrl, model, hasKey ? "has a key" : "no key"].filter(Boolean).join(" · ")}
          >
            <IconButton icon={Pencil} label={`Edit ${id}`} onClick={() => attempt(() => edit(provider))} />
            <IconButton icon={Trash2} label={`Delete ${id}`} onClick={() => attempt(() => remove(id))} />
          </Setting>
        );
      })}
    </SettingsList>
  );
}

function ProviderDialog({ host, provider, close }: { host: string; provider?: Provider; close: () => void }) {
  const [form, setForm] = useState({
    name: provider?.id ?? "",
    baseUrl: provider?.baseUrl ?? "",
    model: provider?.model ?? "",
    key: "",
  });
  const [dropsKey, setDropsKey] = useState(false);
  const bind = (name: keyof typeof form) => ({
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [name]: target.value.trim() }),
  });
  const save = async () => {
    const { name, baseUrl, model, key } = form;
    if (!provider && collectionOf(host, "agentProviders").some(({ id }) => id === name))
      throw new VibexError("invalid_input", `There is a provider called ${name}.`, {
        next: "Choose another name, or edit that one.",
      });
    const settings = { baseUrl: baseUrl || null, model: model || null, key: dropsKey ? null : key || undefined };
    await call(host, "agent.provider.save", { name, ...settings });
    close();
  };
  return (
    <FormDialog
      title={provider ? `Edit ${provider.id}` : "Add a provider"}
      action="Save"
      disabled={!form.name}
      onSubmit={save}
      onClose={() => close()}
    >
      <Field label="Name">
        <Input {...bind("name")} disabled={provider !== undefined} />
      </Field>
      <Field label="API key">
        <Input
          type="password"
          placeholder={provider?.hasKey ? "Unchanged" : undefined}
          disabled={dropsKey}
          {...bind("key")}
        />
      </Field>
      {provider?.hasKey && (
        <Checkbox label="Remove the key" checked={dropsKey} onChange={({ target }) => setDropsKey(target.checked)} />
      )}
      <Field label="Base URL">
        <Input placeholder="The agent's own" {...bind("baseUrl")} />
      </Field>
      <Field label="Model">
        <Input placeholder="The agent's own" {...bind("model")} />
      </Field>
    </FormDialog>
  );
}
