import type { NewSessionResponse, SessionConfigOption } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Setting } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AgentParts } from "./agent-parts.ts";

const OPTION_TYPES = ["select", "boolean"];

/** How ACP listed models before they became a config option. Gemini CLI still uses it. */
const OlderModels = z.object({
  models: z.object({
    currentModelId: z.string(),
    availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })),
  }),
});

/** An agent's modes, models and other options as one list, whichever of ACP's ways it offers them in. */
export class Settings {
  readonly #agent: AgentParts;
  #options: Setting[] = [];
  #mode: Setting | undefined;
  #model: Setting | undefined;

  constructor(agent: AgentParts) {
    this.#agent = agent;
  }

  list(): Setting[] {
    const older = [this.#mode, this.#model].filter((setting) => setting !== undefined);
    const missing = older.filter(({ category }) => !this.#options.some((option) => option.category === category));
    return [...missing, ...this.#options].map((setting) => ({
      ...setting,
      choices: setting.choices.map((choice) =>
        this.#stopsAsking(setting, choice.value) ? { ...choice, needsFullAccess: true } : choice,
      ),
    }));
  }

  get mode(): string | null {
    const value = this.list().find(({ category }) => category === "mode")?.value;
    return typeof value === "string" ? value : null;
  }

  opened(response: Omit<NewSessionResponse, "sessionId">): void {
    const { modes, configOptions } = response;
    const models = OlderModels.safeParse(response).data?.models;
    if (modes) {
      const choices = modes.availableModes.map(({ id, name, description }) => ({
        value: id,
        name,
        description: description ?? undefined,
      }));
      this.#mode = { id: "mode", name: "Mode", category: "mode", value: modes.currentModeId, choices };
    }
    if (models) {
      const choices = models.availableModels.map(({ modelId, name }) => ({ value: modelId, name }));
      this.#model = { id: "model", name: "Model", category: "model", value: models.currentModelId, choices };
    }
    this.optionsChanged(configOptions ?? []);
  }

  optionsChanged(options: readonly SessionConfigOption[]): void {
    // The SDK does not validate responses, and ACP says to ignore an option of an unknown type.
    this.#options = options.filter(({ type }) => OPTION_TYPES.includes(type)).map(toSetting);
    this.#agent.log.statusChanged();
  }

  modeChanged(value: string): void {
    this.#mode &&= { ...this.#mode, value };
    this.#options = this.#options.map((option) => (option.category === "mode" ? { ...option, value } : option));
    this.#agent.log.statusChanged();
  }

  async set(name: string, given: string | boolean): Promise<void> {
    const settings = this.list();
    const setting = settings.find(({ id }) => id === name) ?? settings.find(({ category }) => category === name);
    if (!setting)
      throw refusal(
        `The agent has no setting ${JSON.stringify(name)}.`,
        settings.map(({ id }) => id),
      );
    const allowed = typeof setting.value === "boolean" ? [true, false] : setting.choices.map(({ value }) => value);
    const value = allowed.find((choice) => String(choice) === String(given));
    if (value === undefined) throw refusal(`${setting.name} cannot be ${JSON.stringify(given)}.`, allowed.map(String));
    if (this.#agent.access !== "full" && this.#stopsAsking(setting, value)) {
      throw new VibexError("agent_needs_full_access", `In the mode ${value} the agent acts without asking.`);
    }
    if (value !== setting.value) await this.#agent.withTimeout(`change ${setting.id}`, this.#send(setting, value));
  }

  /**
   * Switches to the wanted mode if the access level allows it. Otherwise makes sure that the agent is in a mode in
   * which it asks.
   */
  async enforceMode(wanted?: string): Promise<void> {
    const { access, launch } = this.#agent;
    const mode = this.list().find(({ category }) => category === "mode");
    if (!mode) return;
    const isAllowed = (value: string | boolean): boolean => access === "full" || !this.#stopsAsking(mode, value);
    // The agent may no longer offer the mode of an earlier run, which is fine. If it lacks the preset's mode, that is
    // an error.
    const isGone = launch.lastMode !== null && !mode.choices.some(({ value }) => value === wanted);
    if (wanted !== undefined && !isGone && isAllowed(wanted)) await this.set(mode.id, wanted);
    else if (!isAllowed(mode.value)) await this.set(mode.id, launch.askingModes?.[0] ?? "");
  }

  #stopsAsking({ category }: Setting, value: string | boolean): boolean {
    return category === "mode" && this.#agent.launch.askingModes?.includes(String(value)) === false;
  }

  async #send({ id, category }: Setting, value: string | boolean): Promise<void> {
    const { acp, sessionId } = this.#agent;
    if (this.#options.some((option) => option.id === id)) {
      const change = typeof value === "boolean" ? ({ type: "boolean", value } as const) : { value };
      const { configOptions } = await acp.request("session/set_config_option", { sessionId, configId: id, ...change });
      this.optionsChanged(configOptions);
    } else if (category === "mode") {
      await acp.request("session/set_mode", { sessionId, modeId: String(value) });
      this.modeChanged(String(value));
    } else {
      await acp.request("session/set_model", { sessionId, modelId: value });
      this.#model &&= { ...this.#model, value };
      this.#agent.log.statusChanged();
    }
  }
}

function toSetting(option: SessionConfigOption): Setting {
  const choices =
    option.type === "select" ? option.options.flatMap((entry) => ("group" in entry ? entry.options : [entry])) : [];
  return {
    id: option.id,
    name: option.name,
    category: option.category ?? (option.id === "mode" ? "mode" : "other"),
    value: option.currentValue,
    choices: choices.map(({ value, name, description }) => ({ value, name, description: description ?? undefined })),
  };
}

function refusal(message: string, choices: readonly string[]): VibexError {
  const next = choices.length > 0 ? `Choose from: ${choices.join(", ")}.` : "This agent offers nothing to choose.";
  return new VibexError("invalid_input", message, { next });
}
