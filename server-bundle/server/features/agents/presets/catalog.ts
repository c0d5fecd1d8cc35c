import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Preset, PresetDefinition, type Provider, ProviderSettings } from "#protocol/agents/presets.ts";
import { Serially } from "#protocol/async/serially.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Foundation } from "../../../core/foundation.ts";
import { BUILT_INS, isBuiltIn } from "./built-ins.ts";

const Profile = z.object({ ...ProviderSettings.shape, key: z.string().nullable() });
export type Profile = z.infer<typeof Profile>;

const Stored = z.object({
  presets: z.array(z.tuple([z.string(), PresetDefinition.loose()])),
  providers: z.array(z.tuple([z.string(), Profile])),
});

interface Contents {
  readonly presets: Map<string, PresetDefinition>;
  readonly providers: Map<string, Profile>;
}

const ACP_ONLY = ["base", "instructions", "mode", "askingModes"] as const;

/** Presets and provider profiles. Both hold secrets, so they are in a private file, which no backup includes. */
export class Catalog {
  readonly #foundation: Foundation;
  readonly #file: string;
  readonly #serially = new Serially();

  constructor(foundation: Foundation) {
    this.#foundation = foundation;
    this.#file = join(foundation.layout.stateDir, "agents.json");
  }

  presets(): Preset[] {
    const { presets } = this.#readOrNothing();
    return [...new Set([...Object.keys(BUILT_INS), ...presets.keys()])].map((id) => toPreset(id, lookUp(presets, id)));
  }

  providers(): Provider[] {
    return [...this.#readOrNothing().providers].map(([id, profile]) => toProvider(id, profile));
  }

  definition(id: string): PresetDefinition {
    return lookUp(this.#read().presets, id);
  }

  profile(id: string): Profile {
    const profile = this.#read().providers.get(id);
    if (!profile) throw new VibexError("provider_not_found", `There is no provider profile ${JSON.stringify(id)}.`);
    return profile;
  }

  profileOf({ provider }: PresetDefinition): Profile {
    return provider ? this.profile(provider) : { baseUrl: null, model: null, key: null };
  }

  async savePreset(id: string, given: PresetDefinition): Promise<Preset> {
    const definition = isBuiltIn(id) && given.kind === "acp" ? { ...given, base: given.base ?? id } : given;
    if (!definition.command && !definition.base)
      throw new VibexError("invalid_input", "A preset needs a command, or a built-in agent as its base.");
    const misplaced =
      ACP_ONLY.find((field) => definition[field]) ?? (definition.mcpServers.length > 0 ? "mcpServers" : undefined);
    if (definition.kind === "terminal" && misplaced) {
      throw new VibexError("invalid_input", `A terminal preset cannot have ${misplaced}.`, {
        next: "Put that in the agent's own arguments or settings.",
      });
    }
    await this.#change(({ presets }) => {
      if (definition.provider) this.profile(definition.provider);
      presets.set(id, definition);
    });
    this.#foundation.events.changed("agentPresets", toPreset(id, definition));
    return toPreset(id, definition);
  }

  async deletePreset(id: string, isRepeat: boolean): Promise<Record<string, never>> {
    await this.#change(({ presets }) => {
      if (!isRepeat) lookUp(presets, id);
      presets.delete(id);
    });
    if (isBuiltIn(id)) this.#foundation.events.changed("agentPresets", toPreset(id, this.definition(id)));
    else this.#foundation.events.removed("agentPresets", id);
    return {};
  }

  async saveProvider(id: string, change: Partial<Profile>): Promise<Provider> {
    await this.#change(({ providers }) => {
      const old = providers.get(id);
      const { baseUrl = old?.baseUrl ?? null, model = old?.model ?? null, key = old?.key ?? null } = change;
      providers.set(id, { baseUrl, model, key });
    });
    const provider = toProvider(id, this.profile(id));
    this.#foundation.events.changed("agentProviders", provider);
    return provider;
  }

  async deleteProvider(id: string, isRepeat: boolean): Promise<Record<string, never>> {
    await this.#change(({ presets, providers }) => {
      if (!isRepeat) this.profile(id);
      const [user] = [...presets].find(([, { provider }]) => provider === id) ?? [];
      if (user)
        throw new VibexError("invalid_input", `The preset ${user} uses that profile.`, {
          next: "Change or delete that preset first.",
        });
      providers.delete(id);
    });
    this.#foundation.events.removed("agentProviders", id);
    return {};
  }

  #change(change: (contents: Contents) => void): Promise<void> {
    return this.#serially.run("", async () => {
      const { default: writeFileAtomic } = await import("write-file-atomic");
      const contents = this.#read();
      change(contents);
      const stored = { presets: [...contents.presets], providers: [...contents.providers] };
      await writeFileAtomic(this.#file, JSON.stringify(stored, null, 2), { mode: 0o600 });
    });
  }

  /** Every client needs the collections to connect at all, so a damaged file fails only what uses it. */
  #readOrNothing(): Contents {
    try {
      return this.#read();
    } catch {
      return { presets: new Map(), providers: new Map() };
    }
  }

  #read(): Contents {
    try {
      const { presets, providers } = Stored.parse(JSON.parse(readFileSync(this.#file, "utf8")));
      return { presets: new Map(presets), providers: new Map(providers) };
    } catch (error) {
      if (hasCode(error, "ENOENT")) return { presets: new Map(), providers: new Map() };
      // Leave out the parser's own message, which may quote a key.
      throw new VibexError("agent_settings_damaged", `${this.#file} cannot be read.`);
    }
  }
}

function lookUp(presets: Contents["presets"], id: string): PresetDefinition {
  const definition = presets.get(id) ?? (isBuiltIn(id) ? PresetDefinition.parse({ base: id }) : undefined);
  if (!definition) throw new VibexError("preset_not_found", `There is no preset ${JSON.stringify(id)}.`);
  return definition;
}

function toPreset(id: string, { name, kind, provider, asks }: PresetDefinition): Preset {
  const usualName = isBuiltIn(id) ? BUILT_INS[id].name : id;
  return { id, name: name ?? usualName, kind, builtIn: isBuiltIn(id), provider: provider ?? null, asks };
}

function toProvider(id: string, { baseUrl, model, key }: Profile): Provider {
  return { id, baseUrl, model, hasKey: key !== null };
}
