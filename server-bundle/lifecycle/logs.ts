import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import type { Layout } from "../host/layout.ts";

/** The last lines of each non-empty log, under its name. The most recently written log comes last. */
export function readLogs({ logDir }: Layout, lines = "200"): string {
  if (!/^[1-9]\d*$/.test(lines)) throw new VibexError("invalid_input", `"${lines}" is not a number of lines.`);
  if (!existsSync(logDir)) return "";
  return readdirSync(logDir)
    .filter((name) => /^(server|keeper)\.(log|stderr)$/.test(name))
    .map((name) => join(logDir, name))
    .toSorted((one, other) => statSync(one).mtimeMs - statSync(other).mtimeMs)
    .flatMap((path) => {
      // Include the previous file, as a log that has just been rotated is nearly empty.
      const texts = [`${path}.1`, path].filter(existsSync).map((file) => readFileSync(file, "utf8"));
      const text = texts.join("").trimEnd();
      return text ? [`==> ${basename(path)} <==`, ...text.split("\n").slice(-Number(lines))].join("\n") : [];
    })
    .join("\n\n");
}
