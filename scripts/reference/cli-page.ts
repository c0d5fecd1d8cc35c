import type { CommandUnknownOpts } from "@commander-js/extra-typings";
import { code, page, prose, table } from "./markdown.ts";

export function cliPage(program: CommandUnknownOpts): string {
  const commands = leaves(program);
  const link = (command: CommandUnknownOpts) =>
    `[${code(fullName(command))}](#${fullName(command).replaceAll(" ", "-")})`;
  return page("Command reference", "cli/", [
    prose(program.description()),
    "In a clone, `npm start -- ARGS` stands for `vibex ARGS`. Add npm's `-s` when a script reads the output: `npm start -s -- ARGS`.",
    table(
      ["Command", "Does"],
      commands.map((command) => [link(command), prose(command.summary() || command.description())]),
    ),
    "## Options for every command",
    parameters(program),
    epilogue(program),
    ...commands.flatMap((command) => [
      `## ${fullName(command)}`,
      `${prose(command.description()).replace(/^[a-z]/, (first) => first.toUpperCase())}.`,
      fenced(command.createHelp().commandUsage(command)),
      parameters(command),
      epilogue(command),
    ]),
  ]);
}

function leaves(command: CommandUnknownOpts): CommandUnknownOpts[] {
  // Leave out the implicit `help` command, which is visible but is not in `command.commands`.
  const children = command
    .createHelp()
    .visibleCommands(command)
    .filter((child) => command.commands.includes(child));
  return children.length > 0 ? children.flatMap(leaves) : [command];
}

function fullName(command: CommandUnknownOpts): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

function parameters(command: CommandUnknownOpts): string {
  const help = command.createHelp();
  return table(
    ["Argument or option", "Meaning"],
    [
      ...help
        .visibleArguments(command)
        .filter(({ description }) => description)
        .map((argument) => [code(argument.name()), prose(help.argumentDescription(argument))]),
      ...command.options
        .filter(({ hidden }) => !hidden)
        .map((option) => [code(option.flags), prose(help.optionDescription(option))]),
    ],
  );
}

/** The text that `addHelpText` puts below a command's help. Commander exposes it only by printing it. */
function epilogue(command: CommandUnknownOpts): string {
  let printed = "";
  command.configureOutput({ writeOut: (text) => (printed += text), getOutHasColors: () => false }).outputHelp();
  const added = printed.replace(command.helpInformation(), "").replace(/^\n+/, "").trimEnd();
  return added && fenced(added);
}

function fenced(text: string): string {
  return `\`\`\`text\n${text}\n\`\`\``;
}
