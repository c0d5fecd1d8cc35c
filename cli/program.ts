import { Command, type CommandUnknownOpts, Option } from "@commander-js/extra-typings";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import { Cli } from "./cli.ts";
import { addAgentsCommands } from "./commands/agents.ts";
import { addBootstrapCommands } from "./commands/bootstrap.ts";
import { addCompletionCommands } from "./commands/completion.ts";
import { addDesktopCommands } from "./commands/desktop.ts";
import { addFilesCommands } from "./commands/files.ts";
import { addGitCommands } from "./commands/git.ts";
import { addHostCommands } from "./commands/hosts.ts";
import { addTerminalCommands } from "./commands/terminals.ts";
import { addTransferCommands } from "./commands/transfer.ts";
import { addUpgradeCommands } from "./commands/upgrade.ts";
import { addUpkeepCommands } from "./commands/upkeep.ts";
import { addWorkspacesCommands } from "./commands/workspaces.ts";

const HELP_FOOTER = `
A target is an ssh_config alias, [user@]host[:port], wsl:DISTRO or local.
Any command that needs the server installs, starts and pairs with it first.

  vibex shell my-host              a shell that outlives the link; Enter ~ . detaches
  vibex exec my-host -- uname -a   one command, with no terminal`;

/** Defines the commands without running any. Each command imports its code only when it runs. */
export function createProgram(cli = new Cli()): Command {
  const program: Command = new Command("vibex");
  program
    .description("Terminals, worktrees and coding agents on any host that ssh or WSL reaches.")
    .version(CLIENT_VERSION)
    .option("-F, --config <file>", "the ssh config to use")
    .option("--json", "print one JSON value; progress and errors go to stderr")
    .option("--yes", "answer confirmations; never accepts a host key or stands for --force")
    .option("--install-dir <folder>", "where the server goes on the host; remembered")
    .addOption(new Option("--transport <link>", "which SSH client to use").choices(["ssh2", "ssh"]))
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", HELP_FOOTER)
    .exitOverride();
  cli.options = program.opts();

  const groups = {
    "Terminals:": [addTerminalCommands],
    "Hosts:": [addHostCommands, addBootstrapCommands],
    "Work:": [addWorkspacesCommands, addGitCommands, addFilesCommands, addTransferCommands, addAgentsCommands],
    "Upkeep:": [addUpgradeCommands, addUpkeepCommands],
    "App:": [addDesktopCommands, addCompletionCommands],
  };
  for (const [heading, adders] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program, cli);
  }
  trackUsage(program, "vibex", cli);
  return program;
}

/** Records which subcommand is running, so that a usage error points to that subcommand's help. */
function trackUsage(parent: CommandUnknownOpts, path: string, cli: Cli): void {
  parent.hook("preSubcommand", (_parent, command) => {
    cli.usage = `${path} ${command.name()}`;
  });
  for (const command of parent.commands) trackUsage(command, `${path} ${command.name()}`, cli);
}
