import type { Command } from "@commander-js/extra-typings";
import type { Cli } from "../cli.ts";

export function addFilesCommands(_program: Command, _cli: Cli): void {}
