import { globSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { accountHome } from "./account-home.ts";

export interface ConfigLine {
  /** In lower case. */
  readonly keyword: string;
  readonly values: readonly string[];
  /** For an Include line: the lines of each file that it names. */
  readonly included: readonly (readonly ConfigLine[])[];
}

/** Splits an ssh config, by default the user's own, into keywords and values. It does not interpret them. */
export function readConfigLines(configFile?: string): ConfigLine[] {
  if (configFile === "none") return [];
  const file = configFile ?? join(accountHome(), ".ssh", "config");
  try {
    return read(resolve(file), []);
  } catch (cause) {
    if (configFile === undefined && hasCode(cause, "ENOENT")) return [];
    throw new VibexError("ssh_config_invalid", `Cannot read the ssh config ${file}.`, {
      detail: VibexError.from(cause).message,
      next: "Check the file's path and permissions.",
    });
  }
}

function read(file: string, parents: readonly string[]): ConfigLine[] {
  const lines: ConfigLine[] = [];
  for (const line of readFileSync(file, "utf8").split("\n")) {
    const [, word, rest = ""] = /^(\w+)[\s=]+(.*)$/.exec(line.trim()) ?? [];
    if (word === undefined) continue;
    const keyword = word.toLowerCase();
    const values = splitValues(rest);
    const files = keyword === "include" ? values.flatMap(findIncluded) : [];
    const above = [...parents, file];
    const included = files.filter((path) => !above.includes(path)).map((path) => read(path, above));
    lines.push({ keyword, values, included });
  }
  return lines;
}

/** A backslash is not an escape here, because these files can hold Windows paths. */
function splitValues(text: string): string[] {
  const words = text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith("#"));
  return words.slice(0, comment < 0 ? undefined : comment).map((word) => word.replace(/(["'])(.*?)\1/g, "$2"));
}

function findIncluded(pattern: string): string[] {
  const path = resolve(homedir(), ".ssh", pattern.replace(/^~(?=[/\\])/, homedir));
  // As in ssh, a broken symbolic link is skipped.
  const files = globSync(path).filter((name) => statSync(name, { throwIfNoEntry: false })?.isFile());
  return files.map((name) => resolve(name)).sort();
}
