import type { BuiltInPreset } from "#protocol/agents/presets.ts";
import type { Variables } from "../../environment.ts";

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
      ANTHROPIC_API_KEY: key,
      // It would win over the profile's key, and so be sent to the profile's address.
      ANTHROPIC_AUTH_TOKEN: key === null ? null : undefined,
    }),
  },
  codex: {
    name: "Codex",
    command: ["codex-acp"],
    install: "npm install -g @agentclientprotocol/codex-acp",
    askingModes: ["read-only"],
    variables: ({ provider: { baseUrl, model, key }, env }) => {
      // Its `api-key` method would write the key over the user's own login.
      const gateway = { baseUrl: baseUrl ?? OPENAI_URL, headers: key ? { Authorization: `Bearer ${key}` } : {} };
      return {
        INITIAL_AGENT_MODE: "read-only",
        CODEX_CONFIG: model && withFields(env.CODEX_CONFIG, { model }),
        DEFAULT_AUTH_REQUEST: (baseUrl ?? key) && JSON.stringify({ methodId: "gateway", _meta: { gateway } }),
      };
    },
  },
  gemini: {
    name: "Gemini CLI",
    command: ["gemini", "--acp"],
    install: "npm install -g @google/gemini-cli",
    askingModes: ["default", "plan"],
    loginArgs: [],
    variables: ({ provider: { baseUrl, model, key } }) => ({
      GOOGLE_GEMINI_BASE_URL: baseUrl,
      GEMINI_MODEL: model,
      GEMINI_API_KEY: key,
    }),
  },
  opencode: {
    name: "OpenCode",
    command: ["opencode", "acp"],
    install: "npm install -g opencode-ai",
    loginArgs: ["auth", "login"],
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

/** Adds to a variable that holds a JSON object. */
function withFields(json: string | undefined, fields: object): string {
  return JSON.stringify({ ...(JSON.parse(json || "{}") as object), ...fields });
}
