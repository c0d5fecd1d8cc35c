import type { Command } from "@commander-js/extra-typings";
import type { Cli } from "../cli.ts";
import { addDeviceCommands } from "./devices.ts";

export function addUpkeepCommands(program: Command, cli: Cli): void {
  addDeviceCommands(program, cli);
}
