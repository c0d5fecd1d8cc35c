import { accountHome } from "./account-home.ts";
import type { Settings } from "./settings.ts";

/** Expands `~`, `%` tokens and variables as ssh does. Returns undefined if one of them is unknown to us. */
export function expandPath(path: string, settings: Settings): string | undefined {
  const tokens: Record<string, string | undefined> = {
    "~": accountHome(),
    "%d": accountHome(),
    "%%": "%",
    "%h": settings.get("hostname"),
    "%n": settings.alias,
    "%p": settings.get("port"),
    "%r": settings.get("user"),
    __PROGRAMDATA__: process.env.ProgramData,
  };
  let allKnown = true;
  const expanded = path.replace(/^~[^/\\]*|^__PROGRAMDATA__|%.|\$\{(\w+)\}/g, (token, variable?: string) => {
    const value = variable === undefined ? tokens[token] : process.env[variable];
    allKnown &&= value !== undefined;
    return value ?? token;
  });
  return allKnown ? expanded : undefined;
}

/** `ssh -G` joins paths with spaces and does not quote them, so split only where the next word looks like a path. */
export function splitPaths(joined: string): string[] {
  return joined === "none" ? [] : joined.split(/ (?=[/~%]|\$\{|[A-Za-z]:[/\\]|__PROGRAMDATA__)/);
}
