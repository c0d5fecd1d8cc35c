import { basename, join } from "node:path";
import { type McpServer, PresetDefinition } from "#protocol/agents/presets.ts";
import type { Access } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AgentLabel, AgentLaunch } from "../../../../keeper-api/agents.ts";
import { findProgram, type Variables } from "../../../core/environment.ts";
import type { Foundation } from "../../../core/foundation.ts";
import { type BuiltIn, keyFor } from "./built-ins.ts";
import type { Catalog, Profile } from "./catalog.ts";
import { builtInOf, locate } from "./programs.ts";

const DEFAULT_TIMEOUT_SECONDS = 120;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL/i;
const PLACEHOLDER = /\{provider\.(baseUrl|model|key)\}/g;

export type LaunchPlan = Omit<
  AgentLaunch,
  "id" | "generation" | "label" | "cwd" | "access" | "conversation" | "lastMode" | "sequence"
>;

/** Works out how a preset or a bare command is run. */
export async function planLaunch(
  foundation: Foundation,
  catalog: Catalog,
  wanted: AgentLabel & { id: string; cwd: string; access: Access },
): Promise<LaunchPlan> {
  const { stateDir, runDir } = foundation.layout;
  const definition =
    wanted.preset === null ? PresetDefinition.parse({ command: wanted.command }) : catalog.definition(wanted.preset);
  if (definition.kind !== "acp")
    throw new VibexError("invalid_input", `${wanted.preset} runs in a terminal, not over ACP.`);
  const builtIn = builtInOf(definition);
  const { asks, mode, instructions, askingModes = builtIn?.askingModes ?? null } = definition;
  if (wanted.access !== "full" && (!asks || (mode !== undefined && askingModes?.includes(mode) === false))) {
    throw new VibexError(
      "agent_needs_full_access",
      `${wanted.preset} acts without asking, which only full access allows.`,
    );
  }
  const provider = catalog.profileOf(definition);

  const { file, args, env: found } = await locate(foundation, definition, wanted.cwd);
  const scripts = await (await import("./write-scripts.ts")).writeScripts(stateDir);
  const linksFile = join(runDir, `${wanted.id}.links`);
  const given = { ...found, ...ownVariables(definition, provider, !builtIn) };
  const isOwnAccount = (provider.baseUrl ?? provider.key) === null;
  const whyUnusable = isOwnAccount ? undefined : await builtIn?.whyUnusable?.({ provider, env: given });
  if (whyUnusable) {
    throw new VibexError(
      "agent_unsupported",
      `${builtIn?.name} cannot use the profile ${definition.provider}. ${whyUnusable}`,
      {
        next: "Change that, or take the profile out of the preset.",
      },
    );
  }
  const hasBrowser = process.platform !== "linux" || given.BROWSER || given.DISPLAY || given.WAYLAND_DISPLAY;
  const env = overlay(given, {
    ...builtIn?.variables({ provider, env: given, scripts }),
    // A host's own xdg-open goes by BROWSER. Where it has none, ours is found last on the PATH.
    ...(!hasBrowser && {
      PATH: `${given.PATH}:${scripts}`,
      BROWSER: join(scripts, "browser.sh"),
      VIBEX_AGENT_LINKS: linksFile,
    }),
  });
  return {
    file,
    args,
    env,
    asks,
    askingModes,
    mode,
    instructions,
    mcpServers: definition.mcpServers.map((server) => withFullPath(server, env, wanted.cwd)),
    secrets: [provider.key ?? "", ...secretsIn(given), ...definition.mcpServers.flatMap(secretsOf)],
    protectedFolder: stateDir,
    loginArgs: basename(file) === builtIn?.command[0] ? builtIn.loginArgs : undefined,
    authenticate: isOwnAccount ? undefined : builtIn?.authenticate?.(provider),
    linksFile,
    patienceMs: (wanted.patienceSeconds ?? definition.patienceSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
  };
}

/**
 * The preset's variables, with provider placeholders filled in. An unknown agent whose preset has no placeholders gets
 * the provider in OpenAI's variables.
 */
export function ownVariables({ env }: PresetDefinition, provider: Profile, isUnknown: boolean): Variables {
  const fill = (value: string): string =>
    value.replace(PLACEHOLDER, (_, field: keyof Profile) => provider[field] ?? "");
  const filled = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value)]));
  if (!isUnknown || Object.values(env).some((value) => value.search(PLACEHOLDER) >= 0)) return filled;
  return overlay(filled, {
    OPENAI_BASE_URL: provider.baseUrl,
    OPENAI_MODEL: provider.model,
    OPENAI_API_KEY: env.OPENAI_API_KEY && !provider.key ? null : keyFor(provider.baseUrl, provider.key),
  });
}

function overlay(variables: Variables, changes: ReturnType<BuiltIn["variables"]>): Variables {
  const merged = new Map([
    ...Object.entries(variables),
    ...Object.entries(changes).filter(([, value]) => value !== null),
  ]);
  return Object.fromEntries([...merged].filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

/** ACP asks for an absolute path. */
function withFullPath(server: McpServer, env: Variables, cwd: string): McpServer {
  if (!("command" in server)) return server;
  const [program = "", ...args] = server.command;
  const file = findProgram(program, env, cwd);
  if (file) return { ...server, command: [file, ...args] };
  throw new VibexError(
    "command_not_found",
    `The MCP server ${server.name} needs ${program}, which is not on the host.`,
  );
}

/** A value that is a path is only the location of a secret, so it is not redacted. */
function secretsIn(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value]) =>
    SECRET_NAME.test(name) && !value.startsWith("/") ? [value] : [],
  );
}

function secretsOf(server: McpServer): string[] {
  return "command" in server
    ? secretsIn(server.env)
    : Object.values(server.headers).map((value) => value.replace(/^(Bearer|Basic) /i, ""));
}
