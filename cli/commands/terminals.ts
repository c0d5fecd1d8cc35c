import { once } from "node:events";
import type { Command } from "@commander-js/extra-typings";
import type { Terminal } from "#protocol/contract/terminals.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { SCROLLBACK_LINES } from "#protocol/limits.ts";
import type { Cli } from "../cli.ts";
import { age, table, wholeNumber } from "../format.ts";

const WORKSPACE = ["-w, --workspace <workspace>", "the workspace, by name or id"] as const;
const ESCAPES = `
After Enter:  ~ .  detach    ~ r  reset the modes that a killed program left    ~ ~  type a tilde`;

export function addTerminalCommands(program: Command, cli: Cli): void {
  program
    .command("shell")
    .description("attach this terminal to a named one on the host, creating it if there is none")
    .argument("<target>")
    .argument("[name]", "the terminal", "main")
    .option(...WORKSPACE)
    .addHelpText("after", ESCAPES)
    .action(async (target, terminal, { workspace }) => {
      const runtime = cli.connect(target);
      const { runShell } = await import("../shell/run-shell.ts");
      await runShell(cli, runtime, { target, terminal, workspace });
    });

  program
    .command("exec")
    .description("run a command with no terminal; its arguments, input, output and exit code are exact")
    .usage("[options] <target> -- <command...>")
    .argument("<target>")
    .argument("<command...>")
    .option(...WORKSPACE)
    .option("--cwd <folder>", "the folder to run in")
    .action(async (target, command, { workspace, cwd }) => {
      // Exit with 255 when Vibex itself fails, as ssh does, so that scripts can tell that from a failure of the
      // command.
      cli.failureCode = 255;
      const runtime = cli.connect(target, { steps: "none" });
      const { runCommand } = await import("#client/terminals/run-command.ts");
      const output = (bytes: Uint8Array, from: "stdout" | "stderr"): unknown =>
        process[from].write(bytes) || once(process[from], "drain");
      const request = {
        command,
        workspace,
        cwd: cwd && (await cli.hostPath(target, cwd)),
        stdin: process.stdin,
        output,
      };
      try {
        process.exitCode = await runCommand(runtime, { ...request, signal: cli.signal });
      } catch (error) {
        if (!hasCode(error, "command_not_found", "command_not_runnable")) throw error;
        cli.fail(VibexError.from(error), hasCode(error, "command_not_found") ? 127 : 126);
      }
    });

  const term = program.command("term").description("list, start, read and end terminals without attaching");
  const subcommand = (name: string, description: string) =>
    term
      .command(name)
      .description(description)
      .argument("<target>")
      .argument("<name>", "the terminal's name or id")
      .option(...WORKSPACE);

  term
    .command("list")
    .description("list terminals: running, exited or stale")
    .argument("<target>")
    .option(...WORKSPACE)
    .action(async (target, { workspace }) => {
      const runtime = cli.connect(target);
      const [terminals, workspaces] = await Promise.all([
        runtime.call("terminal.list", { workspace }),
        cli.options.json ? [] : runtime.call("workspace.list", {}),
      ]);
      const names = new Map(workspaces.map(({ id, name }) => [id, name]));
      const rows = terminals.map((terminal) => toRow(terminal, names.get(terminal.workspaceId)));
      const headings = ["NAME", "STATE", "PID", "AGE", "COMMAND", "WORKSPACE", "FOLDER", "ID"];
      cli.print(terminals, table(headings, rows, "No terminals. `vibex shell` opens one."));
    });

  subcommand("new", "start a terminal on a command, or on your login shell; 80x24 until someone attaches")
    .usage("[options] <target> <name> [-- command...]")
    .argument("[command...]")
    .action(async (target, name, words, { workspace }) => {
      const command = words.length > 0 ? words : undefined;
      const terminal = await cli.connect(target).call("terminal.create", { name, workspace, command });
      cli.print(terminal, `Started ${name}.`);
    });

  subcommand("send", "type text and Enter")
    .argument("<text>")
    .option("--no-enter", "leave out the Enter")
    .action(async (target, terminal, text, { workspace, enter }) => {
      cli.print(
        await cli.connect(target).call("terminal.send", { terminal, workspace, text: enter ? `${text}\r` : text }),
        "",
      );
    });

  subcommand("read", "print the screen as plain text")
    .option("--history <lines>", "print this many lines of scrollback first", wholeNumber(0, SCROLLBACK_LINES))
    .action(async (target, terminal, { workspace, history }) => {
      const screen = await cli.connect(target).call("terminal.read", { terminal, workspace, history });
      cli.print(screen, screen.text);
    });

  subcommand("rename", "give a terminal another name")
    .argument("<new-name>")
    .action(async (target, terminal, name, { workspace }) => {
      cli.print(
        await cli.connect(target).call("terminal.rename", { terminal, workspace, name }),
        `Renamed ${terminal} to ${name}.`,
      );
    });

  subcommand("restart", "start a terminal again in its last folder, ending what it runs").action(
    async (target, terminal, { workspace }) => {
      const restarted = await cli.connect(target).call("terminal.restart", { terminal, workspace });
      cli.print(restarted, `Restarted ${restarted.name} in ${restarted.cwd}.`);
    },
  );

  subcommand("kill", "end a terminal's processes and forget it").action(async (target, terminal, { workspace }) => {
    cli.print(await cli.connect(target).call("terminal.close", { terminal, workspace }), `Ended ${terminal}.`);
  });
}

function toRow({ name, state, exitCode, pid, createdAt, command, foreground, cwd, id }: Terminal, workspace?: string) {
  const running = foreground ?? command?.[0] ?? "shell";
  return [
    name,
    state === "exited" ? `exited ${exitCode}` : state,
    pid ?? "-",
    age(createdAt),
    running,
    workspace,
    cwd,
    id,
  ];
}
