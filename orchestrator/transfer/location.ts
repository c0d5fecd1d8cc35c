import { basename } from "node:path";
import { VibexError } from "#protocol/errors.ts";

/** One end of a copy. With no target it is on this machine. */
export interface Location {
  readonly target?: string;
  readonly path: string;
}

const WSL = /^(wsl:[^:]*):(.*)$/is;
/** A number is a port only between two colons. As with scp, a slash before the first colon makes the path local. */
const SSH = /^((?:ssh:\/\/|(?!ssh:\/\/))(?:[^:/]*@)?(?:\[[^\]/]*\]|[^:/\\[]+)(?::\d+(?=:))?):(.*)$/is;
const BARE_IPV6 = /^(?:[^:/]*@)?(?:(?:[\da-f]{1,4}:){7}|(?:[\da-f]{1,4}(?::[\da-f]{1,4})*)?::[\da-f:]+:)/i;

/** Reads `PATH` or `TARGET:PATH`. */
export function parseLocation(text: string, platform: string = process.platform): Location {
  const refuse = (next: string): VibexError =>
    new VibexError("invalid_input", `${JSON.stringify(text)} is neither a path nor TARGET:PATH.`, { next });
  if (text === "") throw refuse("Write . for the present folder.");
  if (platform === "win32" && /^[a-z]:/i.test(text)) return { path: text };
  if (BARE_IPV6.test(text)) throw refuse("Put an IPv6 address in brackets, as in [::1]:PATH.");
  const [, target, path = ""] = (/^wsl:/i.test(text) ? WSL : SSH).exec(text) ?? [];
  if (target) return { target, path };
  if (/^wsl:/i.test(text)) throw refuse("Write wsl:DISTRO:PATH, or wsl::PATH for the default distro.");
  if (/^ssh:\/\//i.test(text)) throw refuse("Write HOST:PATH, or HOST:PORT:PATH.");
  return { path: text };
}

/** What a copy of this path is called. `folder/.` has no name of its own: it stands for what the folder holds. */
export function ownName(path: string): string {
  const name = basename(path);
  return name === "." || name === ".." ? "" : name;
}

/** A folder named `~` is a trap for whoever removes it. */
export function nameOnHost(path: string): string {
  return /^~\/*$/.test(path) ? "" : ownName(path);
}
