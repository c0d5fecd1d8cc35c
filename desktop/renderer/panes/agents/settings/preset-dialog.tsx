import { useState } from "react";
import { join } from "shlex";
import type { McpServer, PresetDefinition } from "#protocol/agents/presets.ts";
import { VibexError } from "#protocol/errors.ts";
import { useCollection } from "../../../bridge/app-state.ts";
import { call } from "../../../bridge/remote.ts";
import { FormDialog } from "../../../ui/dialog.tsx";
import { Checkbox, Field, Input, Select, TextArea } from "../../../ui/form.tsx";
import { splitCommand } from "../command-line.ts";

interface PresetDialogProps {
  host: string;
  /** When `id` and `definition` are both undefined, the dialog creates a new preset. */
  id: string | undefined;
  definition: PresetDefinition | undefined;
  close: () => void;
}

export function PresetDialog({ host, id, definition, close }: PresetDialogProps) {
  const presets = useCollection(host, "agentPresets");
  const providers = useCollection(host, "agentProviders");
  const [asks, setAsks] = useState(definition?.asks ?? true);
  const [form, setForm] = useState({
    id: id ?? "",
    kind: definition?.kind ?? "acp",
    base: definition?.base ?? "",
    command: join(definition?.command ?? []),
    provider: definition?.provider ?? "",
    instructions: definition?.instructions ?? "",
    env: variablesAsText(definition?.env ?? {}),
    mcpServers: definition?.mcpServers.length ? JSON.stringify(definition.mcpServers, null, 2) : "",
  });
  const bind = (name: keyof typeof form) => ({
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [name]: target.value }),
  });
  const save = async () => {
    const name = form.id.trim();
    if (id === undefined && presets.some((preset) => preset.id === name))
      throw invalidInput(`There is a preset called ${name}.`, "Choose another name, or edit that one.");
    const isEnvKept = definition && form.env === variablesAsText(definition.env);
    const changed: PresetDefinition = {
      // Keep the properties that this form has no field for.
      ...definition,
      kind: form.kind,
      base: (form.base || undefined) as PresetDefinition["base"],
      command: form.command.trim() ? splitCommand(form.command) : undefined,
      provider: form.provider || undefined,
      instructions: form.instructions.trim() || undefined,
      env: isEnvKept ? definition.env : parseVariables(form.env),
      mcpServers: parseServers(form.mcpServers),
      asks,
    };
    await call(host, "agent.preset.save", { name, definition: changed });
    close();
  };
  return (
    <FormDialog
      title={id ? `Edit ${id}` : "Add a preset"}
      className="preset-dialog"
      action="Save"
      disabled={!form.id.trim()}
      onSubmit={save}
      onClose={() => close()}
    >
      <div className="field-pair">
        <Field label="Name">
          <Input {...bind("id")} disabled={id !== undefined} />
        </Field>
        <Field label="Based on">
          <Select {...bind("base")}>
            <option value="">Nothing</option>
            {presets.map(
              ({ id: base, name, builtIn }) =>
                builtIn && (
                  <option key={base} value={base}>
                    {name}
                  </option>
                ),
            )}
          </Select>
        </Field>
        <Field label="Runs">
          <Select {...bind("kind")}>
            <option value="acp">With a timeline (ACP)</option>
            <option value="terminal">In a terminal</option>
          </Select>
        </Field>
        <Field label="Provider">
          <Select {...bind("provider")}>
            <option value="">The agent's own sign-in</option>
            {providers.map(({ id: provider }) => (
              <option key={provider}>{provider}</option>
            ))}
          </Select>
        </Field>
      </div>
      <Field label="Command">
        <Input className="mono" placeholder={form.base ? "The usual one" : "my-agent --acp"} {...bind("command")} />
      </Field>
      <Field label="Instructions">
        <TextArea {...bind("instructions")} />
      </Field>
      <div className="field-pair">
        <Field label="Environment">
          <TextArea className="mono" spellCheck={false} placeholder="NAME=value, one a line" {...bind("env")} />
        </Field>
        <Field label="MCP servers">
          <TextArea className="mono" spellCheck={false} placeholder="A JSON list" {...bind("mcpServers")} />
        </Field>
      </div>
      <Checkbox label="It asks before it acts" checked={asks} onChange={({ target }) => setAsks(target.checked)} />
    </FormDialog>
  );
}

const MCP_EXAMPLE = '[{"name": "docs", "command": ["docs-server"]}]';
const QUOTED = /^(["'])(.*)\1$/;

function variablesAsText(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => (QUOTED.test(value) ? `${name}='${value}'` : `${name}=${value}`))
    .join("\n");
}

/** Accepts lines pasted from a `.env` file or a shell, including comments, `export` and quotes. */
function parseVariables(text: string): Record<string, string> {
  const entries = text.split("\n").flatMap((line, index): [string, string][] => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [, name, value = ""] = /^(?:export\s+)?([^\s=]+)=(.*)$/.exec(line.trim()) ?? [];
    if (!name)
      throw invalidInput(`Line ${index + 1} of the environment is not NAME=value.`, "Correct it, or remove it.");
    return [[name, value.replace(QUOTED, "$2")]];
  });
  return Object.fromEntries(entries);
}

/** Only parses the JSON. The host validates its shape. */
function parseServers(text: string): McpServer[] {
  try {
    return text.trim() ? (JSON.parse(text) as McpServer[]) : [];
  } catch {
    throw invalidInput("The MCP servers are not JSON.", `Write them as \`${MCP_EXAMPLE}\`.`);
  }
}

function invalidInput(message: string, next: string): VibexError {
  return new VibexError("invalid_input", message, { next });
}
