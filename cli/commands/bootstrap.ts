import type { Command } from "@commander-js/extra-typings";
import type { Cli } from "../cli.ts";

export function addBootstrapCommands(program: Command, cli: Cli): void {
  program
    .command("bootstrap")
    .description("print a script that gives a host with no sshd one, and lets your key in")
    .option("--key <file>", "the public key; by default your first")
    .option("--user <name>", "the account on the host; by default the one that pastes the script")
    .option("--cloud-init", "print it as user data for a new machine")
    .action(async ({ key, user, cloudInit }) => {
      const { findPublicKey } = await import("#orchestrator/bootstrap/public-key.ts");
      const { bootstrapText } = await import("#orchestrator/bootstrap/bootstrap-text.ts");
      const { line: publicKey, source } = await findPublicKey(key, cli.options.config);
      const script = bootstrapText({ publicKey, user, cloudInit });
      const use = cloudInit ? "Give this to a new machine as its user data" : "Paste this into the host's console";
      cli.note(`${use}. It lets in the key from ${source}.\n`);
      cli.print({ script, publicKey }, script.trimEnd());
    });
}
