import { isIPv6 as matchesIPv6 } from "node:net";
import type { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions } from "../link.ts";
import { type LinkProvider, splitUser, Target } from "../target.ts";
import { listAliases } from "./aliases.ts";
import { openSshLink } from "./open.ts";
import { resolveSettings } from "./settings.ts";
import type { SshTarget } from "./target.ts";

const SCHEME = /^ssh:\/\//i;
// Limits a host name's characters, because ssh pastes it into ProxyCommand and `Match exec` lines, which a shell then
// runs.
const HOST = /^[\p{L}\p{N}_.][\p{L}\p{M}\p{N}_.+=/~-]*$/u;
/**
 * Splits `TARGET:PATH`. A number counts as a port only between two colons, as in `host:22:path`. As with scp, text with
 * a slash before its first colon is a local path, and does not match.
 */
const TARGET_AND_PATH = /^((?:ssh:\/\/|(?!ssh:\/\/))(?:[^:/]*@)?(?:\[[^\]/]*\]|[^:/\\[]+)(?::\d+(?=:))?):(.*)$/is;
const BARE_IPV6 = /^(?:[^:/]*@)?(?:(?:[\da-f]{1,4}:){7}|(?:[\da-f]{1,4}(?::[\da-f]{1,4})*)?::[\da-f:]+:)/i;

/**
 * Checks for two colons first, because Node's IPv6 pattern takes milliseconds to compile and every command parses a
 * target.
 */
const isIPv6 = (text: string): boolean => /:.*:/.test(text) && matchesIPv6(text);

/**
 * Targets are `[ssh://][user@]host[:port]`. The scheme is needed only for a name that `isTaken` says another provider
 * would claim, such as a host called `local`.
 */
export function sshProvider(isTaken: (text: string) => boolean): LinkProvider {
  const provider: LinkProvider = {
    kind: "ssh",
    title: "SSH",
    sharesLogin: true,
    readsSshConfig: true,
    claims: (text) => SCHEME.test(text),
    parse(text, refuse) {
      const address = parseAddress(text, refuse);
      const plain = formatAddress(address);
      return new HostTarget(provider, address, isTaken(plain) ? `ssh://${plain}` : plain);
    },
    splitPath(text, refuse) {
      if (BARE_IPV6.test(text)) throw refuse("Put an IPv6 address in brackets, as in [::1]:PATH.");
      const [, target, path = ""] = TARGET_AND_PATH.exec(text) ?? [];
      if (target) return { target, path };
      if (SCHEME.test(text)) throw refuse("Write HOST:PATH, or HOST:PORT:PATH.");
      return undefined;
    },
    list: async ({ configFile }) => (await listAliases(configFile)).map((name) => ({ name, key: name })),
    loginDescriptions: {
      ssh2: "Logged in with the built-in SSH client.",
      ssh: "Logged in with the system's ssh.",
    },
  };
  return provider;
}

function parseAddress(text: string, refuse: (why: string) => VibexError): SshTarget {
  if (/^ssh\s/.test(text)) throw refuse("leave out the word ssh, and put any options in your ssh config");
  const { user, rest } = splitUser(text.replace(/^ssh:\/\/(.*?)\/?$/i, "$1"), refuse);
  const [, host = rest, port] = isIPv6(rest)
    ? []
    : (/^\[(.*)\](?::(.*))?$/.exec(rest) ?? /^(.*):(.*)$/.exec(rest) ?? []);
  if (!host) throw refuse("it names no host");
  if (host.startsWith("-")) throw refuse("a host name cannot begin with a dash");
  if (!isIPv6(host) && !HOST.test(host)) throw refuse("the host name has a character that cannot be used");
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65_535)) {
    throw refuse("the port must be a number from 1 to 65535");
  }
  return { host, user, port: port === undefined ? undefined : Number(port) };
}

function formatAddress({ user, host, port }: SshTarget): string {
  return `${user === undefined ? "" : `${user}@`}${isIPv6(host) ? `[${host}]` : host}${port === undefined ? "" : `:${port}`}`;
}

class HostTarget extends Target {
  readonly kind = "ssh";
  readonly host: string;
  readonly user: string | undefined;
  readonly port: number | undefined;
  readonly #provider: LinkProvider;
  readonly #spelling: string;

  constructor(provider: LinkProvider, { host, user, port }: SshTarget, spelling: string) {
    super();
    this.host = host;
    this.user = user;
    this.port = port;
    this.#provider = provider;
    this.#spelling = spelling;
  }

  get provider(): LinkProvider {
    return this.#provider;
  }

  toString(): string {
    return this.#spelling;
  }

  /**
   * Other providers import their link's code on demand. This one imports it up front, so that `ssh -G` starts at once.
   */
  open(options: LinkOptions): Promise<Link> {
    return openSshLink(this, options);
  }

  async describe(options: LinkOptions): Promise<string> {
    const settings = await resolveSettings(this, options);
    const jump = settings.isOn("proxyjump") && ", through a jump host";
    const command = settings.isOn("proxycommand") && ", through a ProxyCommand";
    return `${settings.get("user")}@${settings.get("hostname")}, port ${settings.get("port")}${jump || command || ""}.`;
  }
}
