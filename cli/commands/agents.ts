import type { Command } from "@commander-js/extra-typings";
import { addPresetCommands } from "../agents/preset-commands.ts";
import { addSessionCommands } from "../agents/session-commands.ts";
import { addTurnCommands } from "../agents/turn-commands.ts";
import type { Cli } from "../cli.ts";

export function addAgentsCommands(program: Command, cli: Cli): void {
  const agent = program.command("agent").description("run coding agents that keep working when you leave");
  for (const add of [addSessionCommands, addTurnCommands, addPresetCommands]) add(agent, cli);
}
