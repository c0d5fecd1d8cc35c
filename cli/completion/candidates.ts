import { homedir } from "node:os";
import type { CommandUnknownOpts, Option } from "@commander-js/extra-typings";

/** Lists hosts, given the value of `-F` if the line has one. */
export type HostNames = (sshConfig: string | undefined) => Promise<readonly string[]>;

/** Lists completions of `current`, which follows the words `before`. If there are none, the shell offers file names. */
export async function candidates(
  program: CommandUnknownOpts,
  before: readonly string[],
  current: string,
  hostNames: HostNames,
): Promise<string[]> {
  // What follows `--` is a command for the host.
  if (before.includes("--")) return [];
  const { command, operands, options, awaitingValue, sshConfig } = readWords(program, before);
  const all = async (): Promise<readonly string[]> => {
    if (awaitingValue) return awaitingValue.argChoices ?? [];
    if (current.startsWith("-"))
      return options.flatMap((option) => (option.hidden ? [] : (option.long ?? option.short ?? [])));
    if (command.commands.length > 0)
      return command
        .createHelp()
        .visibleCommands(command)
        .map((child) => child.name());
    const argument = command.registeredArguments[operands];
    if (argument?.name() !== "target") return argument?.argChoices ?? [];
    const user = /^.*@/.exec(current)?.[0] ?? "";
    return (await hostNames(sshConfig)).map((name) => user + name);
  };
  return [...new Set(await all())].filter((candidate) => candidate.startsWith(current));
}

function readWords(program: CommandUnknownOpts, words: readonly string[]) {
  let command = program;
  let operands = 0;
  let awaitingValue: Option | undefined;
  let sshConfig: string | undefined;
  const options = [...program.createHelp().visibleOptions(program)];
  for (const word of words) {
    const child = command.commands.find((candidate) => [candidate.name(), ...candidate.aliases()].includes(word));
    if (awaitingValue) {
      // The shell has not expanded `~` in the line that it is completing.
      if (awaitingValue.short === "-F") sshConfig = word.replace(/^~(?=[/\\])/, homedir);
      awaitingValue = undefined;
    } else if (word.startsWith("-")) {
      awaitingValue = options.find((option) => option.required && (option.short === word || option.long === word));
    } else if (child) {
      command = child;
      options.push(...child.options);
    } else {
      operands++;
    }
  }
  return { command, operands, options, awaitingValue, sshConfig };
}
