import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { BuiltInPreset } from "#protocol/agents/presets.ts";
import type { AgentLaunch } from "../../../../keeper-api/agents.ts";
import type { Variables } from "../../../core/environment.ts";

interface LaunchContext {
  readonly provider: { readonly baseUrl: string | null; readonly model: string | null; readonly key: string | null };
  /** The agent's environment, before this built-in's own variables are added. */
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
  readonly authenticate?: (provider: LaunchContext["provider"]) => AgentLaunch["authenticate"];
  /** Returns the reason why the agent cannot use this provider profile, if there is one. */
  readonly whyUnusable?: (context: Omit<LaunchContext, "scripts">) => Promise<string | undefined>;
  /**
   * The variables that make the agent ask before it acts, and use the provider. Null leaves a variable as it is, and
   * undefined removes it.
   */
  readonly variables: (context: LaunchContext) => Record<string, string | null | undefined>;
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
      // Remove the user's own token. It would take precedence over the profile's key, and so be sent to the profile's
      // URL.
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
    // Codex prefers the user's own login to a key in a variable, and its `api-key` method would overwrite that login.
    authenticate: ({ baseUrl, key }) => ({
      // This is Codex's own name for a custom endpoint.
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
    async whyUnusable({ env }) {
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
    whyUnusable: needsModel,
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
    whyUnusable: needsModel,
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

/**
 * Returns a dummy key for a profile with a URL and no key. Otherwise the agent would send the user's own key to that
 * URL.
 */
export function keyFor(baseUrl: string | null, key: string | null): string | null {
  return key ?? (baseUrl && "none");
}

async function needsModel({ provider }: Pick<LaunchContext, "provider">): Promise<string | undefined> {
  return provider.model ? undefined : "The profile names no model.";
}

/** Adds to a variable that holds a JSON object. */
function withFields(json: string | undefined, fields: object): string {
  return JSON.stringify({ ...(JSON.parse(json || "{}") as object), ...fields });
}
