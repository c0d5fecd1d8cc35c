import { basename } from "node:path";
import type { Preset, PresetDefinition } from "#protocol/agents/presets.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { findProgram, type Variables } from "../../../core/environment.ts";
import type { Foundation } from "../../../core/foundation.ts";
import { BUILT_INS, type BuiltIn } from "./built-ins.ts";
import type { Catalog } from "./catalog.ts";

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

export async function locate(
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

/**
 * The built-in agent that a preset runs, if any. A custom command that names a built-in agent counts, so that it too is
 * made to ask before it acts.
 */
export function builtInOf({ kind, base, command = [] }: PresetDefinition): BuiltIn | undefined {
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
