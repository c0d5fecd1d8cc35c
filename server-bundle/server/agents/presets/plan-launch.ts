import { basename, join } from "node:path";
import { type McpServer, type Preset, PresetDefinition } from "#protocol/agents/presets.ts";
import type { Access } from "#protocol/contract/agents.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { AgentLabel, AgentLaunch } from "../../../keeper/agents/api.ts";
import type { Foundation } from "../../context.ts";
import { findProgram, type Variables } from "../../environment.ts";
import { BUILT_INS, type BuiltIn } from "./built-ins.ts";
import type { Catalog, Profile } from "./catalog.ts";

const DEFAULT_PATIENCE_SECONDS = 120;
const NO_PROFILE: Profile = { baseUrl: null, model: null, key: null };
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL/i;
const PLACEHOLDER = /\{provider\.(baseUrl|model|key)\}/g;

export type LaunchPlan = Omit<
  AgentLaunch,
  "id" | "generation" | "label" | "cwd" | "access" | "conversation" | "sequence"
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
  const provider = definition.provider ? catalog.profile(definition.provider) : NO_PROFILE;

  const { file, args, env: found } = await locate(foundation, definition, wanted.cwd);
  const scripts = await (await import("./write-scripts.ts")).writeScripts(stateDir);
  const linksFile = join(runDir, `${wanted.id}.links`);
  const given = { ...found, ...ownVariables(definition, provider, !builtIn) };
  const isOwnAccount = (provider.baseUrl ?? provider.key) === null;
  const objection = isOwnAccount ? undefined : await builtIn?.objection?.({ provider, env: given });
  if (objection) {
    throw new VibexError(
      "agent_unsupported",
      `${builtIn?.name} cannot use the profile ${definition.provider}. ${objection}`,
      {
        next: "Change that, or take the profile out of the preset.",
      },
    );
  }
  const hasBrowser = process.platform !== "linux" || given.BROWSER || given.DISPLAY || given.WAYLAND_DISPLAY;
  const env = overlay(given, {
    ...builtIn?.variables({ provider, env: given, scripts }),
    ...(!hasBrowser && { BROWSER: join(scripts, "browser.sh"), VIBEX_AGENT_LINKS: linksFile }),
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
    patienceMs: (wanted.patienceSeconds ?? definition.patienceSeconds ?? DEFAULT_PATIENCE_SECONDS) * 1000,
  };
}

export async function planTerminal(
  foundation: Foundation,
  catalog: Catalog,
  preset: string,
  cwd: string,
): Promise<{ command: string[]; env: Variables }> {
  const definition = catalog.definition(preset);
  if (definition.kind !== "terminal")
    throw new VibexError("invalid_input", `${preset} runs over ACP, not in a terminal.`);
  const { file, args } = await locate(foundation, definition, cwd);
  const provider = definition.provider ? catalog.profile(definition.provider) : NO_PROFILE;
  return { command: [file, ...args], env: ownVariables(definition, provider, true) };
}

export async function listPresets(
  { environment }: Foundation,
  catalog: Catalog,
): Promise<(Preset & { installed: boolean; install: string | null })[]> {
  const env = await environment.login();
  return catalog.presets().map((preset) => {
    const definition = catalog.definition(preset.id);
    const own = { ...env, ...definition.env };
    const installed = programsOf(definition, own).every((program) => findProgram(program, own, environment.home));
    return { ...preset, installed, install: builtInOf(definition)?.install ?? null };
  });
}

/** A command that names a built-in agent is that agent, and must be made to ask just the same. */
function builtInOf({ kind, base, command = [] }: PresetDefinition): BuiltIn | undefined {
  if (kind !== "acp") return undefined;
  if (base) return BUILT_INS[base];
  const programs = command.map((word) => basename(word).replace(/@[^@]*$/, ""));
  return Object.values(BUILT_INS).find(({ command: [program], install }) =>
    [program, basename(install.split(" ")[3] ?? "")].some((name) => programs.includes(name)),
  );
}

function programsOf(definition: PresetDefinition, env: Variables): string[] {
  const builtIn = builtInOf(definition);
  const [program = ""] = definition.command ?? builtIn?.command ?? [];
  return builtIn?.needs ? [program, env.PI_ACP_PI_COMMAND ?? builtIn.needs] : [program];
}

async function locate(
  { environment }: Foundation,
  definition: PresetDefinition,
  cwd: string,
): Promise<{ file: string; args: string[]; env: Variables }> {
  const builtIn = builtInOf(definition);
  const [, ...args] = definition.command ?? builtIn?.command ?? [];
  const files: string[] = [];
  const own = { ...(await environment.login()), ...definition.env };
  for (const program of programsOf(definition, own)) {
    try {
      files.push(findProgram(program, own, cwd) ?? (await environment.locate(program, cwd)).file);
    } catch (error) {
      if (!hasCode(error, "command_not_found")) throw error;
      throw new VibexError(
        "agent_not_installed",
        `${builtIn?.name ?? "The agent"} is not installed: the host has no ${program}.`,
        {
          next: builtIn ? `On the host, run: ${builtIn.install}` : "Install it on the host, or give its whole path.",
          detail: VibexError.from(error).detail,
        },
      );
    }
  }
  return { file: files[0] ?? "", args, env: await environment.login() };
}

/** An agent that we know nothing of gets its provider where its preset says, or else in OpenAI's variables. */
function ownVariables({ env }: PresetDefinition, provider: Profile, isUnknown: boolean): Variables {
  const fill = (value: string): string =>
    value.replace(PLACEHOLDER, (_, field: keyof Profile) => provider[field] ?? "");
  const filled = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value)]));
  if (!isUnknown || Object.values(env).some((value) => value.search(PLACEHOLDER) >= 0)) return filled;
  return overlay(filled, {
    OPENAI_BASE_URL: provider.baseUrl,
    OPENAI_MODEL: provider.model,
    OPENAI_API_KEY: provider.key,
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

/** A value that is a path says where a secret is, and is none itself. */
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
