import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import type { Layout } from "../layout.ts";

/** The last lines of each log that has any, under its name, with the one written last at the end. */
export function readLogs({ logDir }: Layout, lines = "200"): string {
  if (!/^[1-9]\d*$/.test(lines)) throw new VibexError("invalid_input", `"${lines}" is not a number of lines.`);
  if (!existsSync(logDir)) return "";
  return readdirSync(logDir)
    .filter((name) => /^(server|keeper)\.(log|stderr)$/.test(name))
    .map((name) => ({ name, stats: statSync(join(logDir, name)) }))
    .filter(({ stats }) => stats.size > 0)
    .toSorted((one, other) => one.stats.mtimeMs - other.stats.mtimeMs)
    .map(({ name }) => {
      const end = readFileSync(join(logDir, name), "utf8").trimEnd().split("\n").slice(-Number(lines));
      return [`==> ${name} <==`, ...end].join("\n");
    })
    .join("\n\n");
}
