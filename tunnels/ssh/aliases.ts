import { type ConfigLine, readConfigLines } from "./config-lines.ts";

/** The names on the Host lines of an ssh config and the files that it includes, in order, without patterns. */
export async function listAliases(configFile?: string): Promise<string[]> {
  return [...new Set(namesIn(readConfigLines(configFile)))];
}

function namesIn(lines: readonly ConfigLine[]): string[] {
  return lines.flatMap(({ keyword, values, included }) =>
    keyword === "host" ? values.filter((name) => !/[*?!]/.test(name)) : included.flatMap(namesIn),
  );
}
