import { isIPv6 as matchesIPv6 } from "node:net";
import { VibexError } from "#protocol/errors.ts";

export type Target = SshTarget | WslTarget | { readonly kind: "local" };

export interface SshTarget {
  readonly kind: "ssh";
  /** An ssh_config alias, a name or an address, without brackets. */
  readonly host: string;
  readonly user?: string;
  readonly port?: number;
}

export interface WslTarget {
  readonly kind: "wsl";
  /** Absent for the default distro. */
  readonly distro?: string;
  readonly user?: string;
}

// ssh pastes the host and the user into ProxyCommand and `Match exec` lines, which a shell then runs.
const HOST = /^[\p{L}\p{N}_.][\p{L}\p{M}\p{N}_.+=/~-]*$/u;
const USER = /^(?!-)[\p{L}\p{M}\p{N}_.+=/@:#%\\ -]+\$?(?<![\\ ])$/u;
const DISTRO = /^(?!-)[^\p{C}"/\\]+$/u;

/** Node's pattern takes milliseconds to compile, and every command parses a target. */
const isIPv6 = (text: string) => /:.*:/.test(text) && matchesIPv6(text);

/** Reads `local`, `wsl:[[USER@]DISTRO]` or `[ssh://][user@]host[:port]`. No part can be taken for an option. */
export function parseTarget(input: string): Target {
  const text = input.trim();
  if (text === "local") return { kind: "local" };
  const refuse = (why: string) => new VibexError("target_invalid", `${JSON.stringify(input)} is not a target: ${why}.`);

  const wsl = /^wsl:/i.test(text);
  const rest = wsl ? text.slice("wsl:".length) : text.replace(/^ssh:\/\/(.*?)\/?$/i, "$1");
  const at = rest.lastIndexOf("@");
  const user = at < 0 ? undefined : rest.slice(0, at);
  const place = rest.slice(at + 1);
  if (/^ssh\s/.test(text)) throw refuse("leave out the word ssh, and put any options in your ssh config");
  if (user !== undefined && (!USER.test(user) || user.includes(" -"))) throw refuse("the user name cannot be used");

  if (wsl) {
    if (place && !DISTRO.test(place)) throw refuse("the distro name cannot be used");
    return { kind: "wsl", distro: place || undefined, user };
  }

  const [, host = place, port] = isIPv6(place)
    ? []
    : (/^\[(.*)\](?::(.*))?$/.exec(place) ?? /^(.*):(.*)$/.exec(place) ?? []);
  if (!host) throw refuse("it names no host");
  if (host.startsWith("-")) throw refuse("a host name cannot begin with a dash");
  if (!isIPv6(host) && !HOST.test(host)) throw refuse("the host name has a character that cannot be used");
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65_535))
    throw refuse("the port must be a number from 1 to 65535");
  return { kind: "ssh", host, user, port: port === undefined ? undefined : Number(port) };
}

/** The one spelling of a target, which `parseTarget` reads back. */
export function formatTarget(target: Target): string {
  if (target.kind === "local") return "local";
  const user = target.user === undefined ? "" : `${target.user}@`;
  if (target.kind === "wsl") return `wsl:${user}${target.distro ?? ""}`;
  const host = isIPv6(target.host) ? `[${target.host}]` : target.host;
  const text = `${user}${host}${target.port === undefined ? "" : `:${target.port}`}`;
  return /^(local$|wsl:)/i.test(text) ? `ssh://${text}` : text;
}
