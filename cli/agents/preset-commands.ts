import { readFile } from "node:fs/promises";
import { type Command, Option } from "@commander-js/extra-typings";
import type { PresetDefinition } from "#protocol/agents/presets.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { entitiesOf } from "#protocol/session/projection.ts";
import type { Cli } from "../cli.ts";
import { table } from "../format.ts";
import { readStdin } from "../read-stdin.ts";
import { collectPairs } from "./arguments.ts";

export function addPresetCommands(agent: Command, cli: Cli): void {
  const preset = agent.command("preset").description("list, show, set and delete presets");
  const provider = agent.command("provider").description("list, set and delete provider profiles");
  const subcommand = (parent: Command, name: string, description: string) =>
    parent.command(name).description(description).argument("<target>").argument("<name>");

  preset
    .command("list")
    .description("list presets, and whether each agent is installed")
    .argument("<target>")
    .action(async (target) => {
      const presets = await cli.connect(target).call("agent.preset.list", {});
      const rows = presets.map(({ id, name, kind, provider, installed, install }) => [
        id,
        name,
        kind,
        provider ?? "-",
        installed ? "installed" : `not installed${install ? `: ${install}` : ""}`,
      ]);
      cli.print(presets, table(["PRESET", "NAME", "KIND", "PROVIDER", "STATUS"], rows));
    });

  subcommand(preset, "show", "print a preset as JSON, which `preset set --from` reads").action(async (target, name) => {
    const definition = await cli.connect(target).call("agent.preset.get", { name });
    cli.print(definition, JSON.stringify(definition, null, 2));
  });

  subcommand(preset, "set", "add a preset, or change the given fields of one")
    .usage("[options] <target> <name> [-- command...]")
    .argument("[command...]")
    .option("--from <file>", "replace the whole preset with this JSON, or with stdin for -")
    .addOption(
      new Option("--base <agent>", "the built-in agent to base it on").choices([
        "claude",
        "codex",
        "gemini",
        "opencode",
        "pi",
      ] as const),
    )
    .addOption(
      new Option("--kind <kind>", "an ACP agent, or a plain CLI agent in a terminal").choices([
        "acp",
        "terminal",
      ] as const),
    )
    .option("--provider <profile>", "the provider profile to use; empty for none")
    .option("--instructions <text>", "instructions to add to the agent's own")
    .option("--mode <mode>", "the agent's mode to start in")
    .option("--env <name=value>", "a variable; give secrets with --from", collectPairs)
    .action(async (target, name, command, { from, env, ...fields }) => {
      const fromFile = from === undefined ? undefined : await readDefinition(from);
      const runtime = cli.connect(target);
      const current: Partial<PresetDefinition> =
        fromFile ??
        (await runtime
          .call("agent.preset.get", { name })
          .catch((error: unknown) => (hasCode(error, "preset_not_found") ? {} : Promise.reject(error))));
      const cleared = Object.entries(fields).flatMap(([field, value]) =>
        value === "" ? [[field, undefined] as const] : [],
      );
      const definition = {
        ...current,
        ...fields,
        ...Object.fromEntries(cleared),
        ...(command.length > 0 && { command }),
        env: { ...current.env, ...env },
      };
      cli.print(await runtime.call("agent.preset.save", { name, definition }), `Saved the preset ${name}.`);
    });

  subcommand(preset, "delete", "delete a preset, or undo the changes to a built-in one").action(
    async (target, name) => {
      cli.print(await cli.connect(target).call("agent.preset.delete", { name }), `Deleted what was saved as ${name}.`);
    },
  );

  provider
    .command("list")
    .description("list provider profiles; keys are never shown")
    .argument("<target>")
    .action(async (target) => {
      const providers = entitiesOf(await cli.connect(target).call("state.get", {}), "agentProviders");
      const rows = providers.map(({ id, baseUrl, model, hasKey }) => [
        id,
        baseUrl ?? "-",
        model ?? "-",
        hasKey ? "set" : "-",
      ]);
      cli.print(
        providers,
        table(["PROFILE", "URL", "MODEL", "KEY"], rows, "No profiles. `vibex agent provider set` adds one."),
      );
    });

  subcommand(provider, "set", "add a provider profile, or change the given fields of one")
    .option("--url <url>", "the base URL of the model's API; empty for the agent's own")
    .option("--model <model>", "the model; empty for the agent's own")
    .option("--key", "ask for the key, or read it from stdin")
    .option("--no-key", "forget the key")
    .allowExcessArguments()
    .action(async (target, name, { url, model, key: wantsKey }, { args }) => {
      // Extra arguments are refused here, because commander's own error would print them, and one may be the API key.
      if (args.length > 2)
        throw new VibexError("invalid_input", "A key is never an argument, which other users can see.", {
          next: "Give --key alone, and type the key or pipe it in.",
        });
      const key = wantsKey ? await readKey(cli) : wantsKey === false ? null : undefined;
      const change = { baseUrl: url === "" ? null : url, model: model === "" ? null : model, key };
      cli.print(
        await cli.connect(target).call("agent.provider.save", { name, ...change }),
        `Saved the profile ${name}.`,
      );
    });

  subcommand(provider, "delete", "delete a provider profile and its key").action(async (target, name) => {
    cli.print(await cli.connect(target).call("agent.provider.delete", { name }), `Deleted the profile ${name}.`);
  });
}

function readKey({ questions }: Cli): Promise<string> {
  if (!process.stdin.isTTY) return readStdin();
  const noTerminalError = new VibexError("answer_needed", "The key is needed.", { next: "Pipe it in on stdin." });
  return questions.run(noTerminalError, (clack, streams) => clack.password({ ...streams, message: "Key" }));
}

/** Reads a preset from a JSON file. The host validates its fields. */
async function readDefinition(file: string): Promise<Partial<PresetDefinition>> {
  const next = "Give a JSON object in UTF-8, like the one that `vibex agent preset show` prints.";
  const decode = (bytes: Buffer): string => new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  const json = await (file === "-" ? readStdin() : readFile(file).then(decode)).catch((cause: unknown) => {
    throw new VibexError("invalid_input", VibexError.from(cause).message, { next });
  });
  try {
    return { ...(JSON.parse(json) as object) };
  } catch (error) {
    // Report only the position, because the rest of JSON.parse's message may quote a secret.
    const position = /line \d+ column \d+/.exec(VibexError.from(error).message)?.[0];
    throw new VibexError("invalid_input", `${file} is not JSON${position ? `, at ${position}` : ""}.`, { next });
  }
}
