import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { BuiltInPreset } from "#protocol/agents/presets.ts";
import type { AgentLaunch } from "../../../../keeper-api/agents.ts";
import type { Variables } from "../../../core/environment.ts";

interface Surroundings {
  readonly provider: { readonly baseUrl: string | null; readonly model: string | null; readonly key: string | null };
  /** What the agent would get otherwise. */
  readonly env: Variables;
  /** Where the scripts beside this file are on the host. */
  readonly scripts: string;
}

export interface BuiltIn {
  readonly name: string;
  readonly command: readonly [string, ...string[]];
  /** A second program that the first one runs. */
  readonly needs?: string;
  readonly install: string;
  readonly askingModes?: string[];
  readonly loginArgs?: string[];
  /** Called only for a profile that has a URL or a key. */
  readonly authenticate?: (provider: Surroundings["provider"]) => AgentLaunch["authenticate"];
  /** Says why it could not use such a profile. */
  readonly objection?: (surroundings: Omit<Surroundings, "scripts">) => Promise<string | undefined>;
  /** What makes it ask, and use the provider. Null leaves a variable as it is, and undefined removes it. */
  readonly variables: (surroundings: Surroundings) => Record<string, string | null | undefined>;
}

const OPENAI_URL = "https://api.openai.com/v1";

export const BUILT_INS: Readonly<Record<BuiltInPreset, BuiltIn>> = {
  claude: {
    name: "Claude Code",
    command: ["claude-agent-acp"],
    install: "npm install -g @agentclientprotocol/claude-agent-acp",
    askingModes: ["default", "plan"],
    variables: ({ provider: { baseUrl, model, key } }) => ({
      ANTHROPIC_BASE_URL: baseUrl,
      ANTHROPIC_MODEL: model,
      ANTHROPIC_API_KEY: keyFor(baseUrl, key),
      // It would win over the profile's key, and so be sent to the profile's address.
      ANTHROPIC_AUTH_TOKEN: (baseUrl ?? key) === null ? null : undefined,
    }),
  },
  codex: {
    name: "Codex",
    command: ["codex-acp"],
    install: "npm install -g @agentclientprotocol/codex-acp",
    askingModes: ["read-only"],
    variables: ({ provider: { model }, env }) => ({
      INITIAL_AGENT_MODE: "read-only",
      CODEX_CONFIG: model && withFields(env.CODEX_CONFIG, { model }),
    }),
    // A key in a variable loses to the user's own login, and its `api-key` method would overwrite that login.
    authenticate: ({ baseUrl, key }) => ({
      methodId: "gateway",
      _meta: { gateway: { baseUrl: baseUrl ?? OPENAI_URL, headers: key ? { Authorization: `Bearer ${key}` } : {} } },
    }),
  },
  gemini: {
    name: "Gemini CLI",
    command: ["gemini", "--acp"],
    install: "npm install -g @google/gemini-cli",
    askingModes: ["default", "plan"],
    loginArgs: [],
    async objection({ env }) {
      const file = join(env.GEMINI_CLI_HOME ?? env.HOME ?? "", ".gemini", "settings.json");
      const [, login] =
        /^[^/\n]*"selectedType"\s*:\s*"(?!gemini-api-key"|gateway")([^"]+)"/m.exec(
          await readFile(file, "utf8").catch(() => ""),
        ) ?? [];
      return login && `It would use ${login}, which ${file} selects.`;
    },
    variables: ({ provider: { baseUrl, model, key } }) => ({
      GOOGLE_GEMINI_BASE_URL: baseUrl,
      GEMINI_MODEL: model,
      GEMINI_API_KEY: keyFor(baseUrl, key),
    }),
  },
  opencode: {
    name: "OpenCode",
    command: ["opencode", "acp"],
    install: "npm install -g opencode-ai",
    loginArgs: ["auth", "login"],
    objection: needsModel,
    variables: ({ provider: { baseUrl, model, key }, env }) => {
      const options = { baseURL: baseUrl ?? OPENAI_URL, apiKey: key ?? undefined };
      const own = { npm: "@ai-sdk/openai-compatible", options, models: { [model ?? ""]: {} } };
      const config = (baseUrl ?? key) ? { model: `vibex/${model}`, provider: { vibex: own } } : { model };
      return {
        OPENCODE_PERMISSION: withFields(env.OPENCODE_PERMISSION, {
          edit: "ask",
          bash: "ask",
          webfetch: "ask",
          external_directory: "ask",
        }),
        OPENCODE_CONFIG_CONTENT: model && withFields(env.OPENCODE_CONFIG_CONTENT, config),
      };
    },
  },
  pi: {
    name: "Pi",
    command: ["pi-acp"],
    needs: "pi",
    install: "npm install -g pi-acp @earendil-works/pi-coding-agent",
    objection: needsModel,
    variables: ({ provider: { baseUrl, model, key }, env, scripts }) => ({
      PI_ACP_PI_COMMAND: `${scripts}/pi.sh`,
      VIBEX_PI: env.PI_ACP_PI_COMMAND ?? "pi",
      VIBEX_PI_URL: baseUrl ?? (key && OPENAI_URL),
      VIBEX_PI_MODEL: model,
      VIBEX_PI_KEY: key,
    }),
  },
};

export function isBuiltIn(id: string): id is BuiltInPreset {
  return Object.hasOwn(BUILT_INS, id);
}

/** Left unset, the user's own key would go to the profile's address. */
export function keyFor(baseUrl: string | null, key: string | null): string | null {
  return key ?? (baseUrl && "none");
}

async function needsModel({ provider }: Pick<Surroundings, "provider">): Promise<string | undefined> {
  return provider.model ? undefined : "The profile names no model.";
}

/** Adds to a variable that holds a JSON object. */
function withFields(json: string | undefined, fields: object): string {
  return JSON.stringify({ ...(JSON.parse(json || "{}") as object), ...fields });
}
