import type { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions } from "./link.ts";

/** One kind of link: how its targets are written and found. Each is registered in `providers.ts`. */
export interface LinkProvider {
  /** The kind's name, as `vibex hosts` prints it. */
  readonly kind: string;
  /** The kind's name, as the app's list of hosts shows it. */
  readonly title: string;
  /** The host is this computer, so its ports need no forward. */
  readonly isThisMachine?: true;
  /** Logging in is slow or asks questions, so other Vibex processes may use a login that is open. */
  readonly sharesLogin?: true;
  /** A target's meaning depends on the ssh config, so the same name in another config is another host. */
  readonly readsSshConfig?: true;
  /** Whether this text is meant as one of this provider's targets, even if it then proves to be invalid. */
  claims(text: string): boolean;
  /**
   * Parses a target. For invalid text, throws the error that `refuse` returns. Must refuse any part that a program
   * could take for an option.
   */
  parse(text: string, refuse: (why: string) => VibexError): Target;
  /**
   * Splits `TARGET:PATH`, or returns undefined if the text is not of that form for this kind. If the text is meant as
   * that form but is malformed, throws the error that `refuse` returns.
   */
  splitPath(text: string, refuse: (next: string) => VibexError): { target: string; path: string } | undefined;
  /** The targets that the user could name, found without connecting to or starting any. */
  list(options: { configFile?: string }): Promise<ListedTarget[]>;
  /** What `doctor` says once a link is open, by that link's `kind`. */
  readonly loginDescriptions: Readonly<Record<string, string>>;
}

export interface ListedTarget {
  readonly name: string;
  /** As `Target.key`. */
  readonly key: string;
  /** Shown in place of the provider's kind, as in `wsl 2`. */
  readonly kindLabel?: string;
  readonly state?: string;
  readonly isDefault?: boolean;
  /** Further fields for `vibex hosts --json`. */
  readonly fields?: object;
}

/** A host as the user named it, parsed. Code outside a provider's folder never asks which kind it is. */
export abstract class Target {
  abstract readonly kind: string;

  abstract get provider(): LinkProvider;

  /** The one spelling of this target, which `parseTarget` reads back. */
  abstract toString(): string;

  /** Equal for all targets that mean the same host and account. It can be parsed too. */
  get key(): string {
    return this.toString();
  }

  /** Reaches the host and logs in. */
  abstract open(options: LinkOptions): Promise<Link>;

  /** Where this target leads, as a sentence for `doctor`. */
  abstract describe(options: LinkOptions): Promise<string>;

  /** Fills in what the user left to a default that can change. */
  async resolve(): Promise<Target> {
    return this;
  }

  /** The host's own name for a path that the user typed. */
  async hostPath(typed: string): Promise<string> {
    return typed;
  }
}

// Limits a user name's characters, because ssh pastes it into ProxyCommand and `Match exec` lines, which a shell then
// runs.
const USER = /^(?!-)[\p{L}\p{M}\p{N}_.+=/@:#%\\ -]+\$?(?<![\\ ])$/u;

/** Splits `[USER@]REST`, and refuses a user name that could be taken for an option or a command. */
export function splitUser(text: string, refuse: (why: string) => VibexError): { user?: string; rest: string } {
  const at = text.lastIndexOf("@");
  const user = at < 0 ? undefined : text.slice(0, at);
  if (user !== undefined && (!USER.test(user) || user.includes(" -"))) throw refuse("the user name cannot be used");
  return { user, rest: text.slice(at + 1) };
}
