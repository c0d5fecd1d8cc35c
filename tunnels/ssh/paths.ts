import { accountHome } from "./account-home.ts";
import type { Settings } from "./settings.ts";

/** Expands a path as ssh does. Gives nothing where the path holds a token that only ssh knows. */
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
  let exact = true;
  const expanded = path.replace(/^~[^/\\]*|^__PROGRAMDATA__|%.|\$\{(\w+)\}/g, (token, variable?: string) => {
    const value = variable === undefined ? tokens[token] : process.env[variable];
    exact &&= value !== undefined;
    return value ?? token;
  });
  return exact ? expanded : undefined;
}

/** `ssh -G` joins paths with spaces and quotes none, so a new path is told by how it begins. */
export function splitPaths(joined: string): string[] {
  return joined === "none" ? [] : joined.split(/ (?=[/~%]|\$\{|[A-Za-z]:[/\\]|__PROGRAMDATA__)/);
}
