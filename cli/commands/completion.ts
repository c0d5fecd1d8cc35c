import { Argument, type Command } from "@commander-js/extra-typings";
import type { Cli } from "../cli.ts";

const HELP_FOOTER = `
Add the line for your shell to its start-up file:

  eval "$(vibex completion bash)"
  eval "$(vibex completion zsh)"      # after compinit
  vibex completion fish | source
  vibex completion powershell | Out-String | Invoke-Expression`;

export function addCompletionCommands(program: Command, cli: Cli): void {
  program
    .command("completion")
    .description("print a script that completes commands, options and host names")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish", "powershell"] as const))
    .addHelpText("after", HELP_FOOTER)
    .action(async (shell) => {
      const { completionScripts } = await import("../completion/scripts.ts");
      cli.print({ script: completionScripts[shell] }, completionScripts[shell].trimEnd());
    });

  // The completion scripts run this hidden command each time that Tab is pressed.
  program
    .command("__complete", { hidden: true })
    .option("--current <word>", "the word at the cursor", "")
    .argument("[before...]")
    .action(async (before, { current }) => {
      const { candidates } = await import("../completion/candidates.ts");
      const found = await candidates(program, before, current, async (configFile) => {
        const { listHosts } = await import("#orchestrator/hosts/host-list.ts");
        return (await listHosts({ configFile })).hosts.map(({ name }) => name);
      });
      cli.print(found, found.join("\n"));
    });
}
