import type { Duplex, Readable, Writable } from "node:stream";
import type { VibexError } from "#protocol/errors.ts";

/** A login to a host, of any kind. Everything above this interface is written once for all kinds. */
export interface Link extends AsyncDisposable {
  /** Which way of logging in was used, as in `ssh2`. */
  readonly kind: string;
  /** The local agent's socket or pipe, when the user's config asks for agent forwarding. */
  readonly forwardedAgent?: string;
  /** Resolves with the reason once the link has ended, whoever ended it. Never rejects. */
  readonly closed: Promise<VibexError>;
  /**
   * Starts `sh` on the host, reading commands from a stdin that passes any bytes unchanged. Startup files may print
   * first. Keep only one shell open: on some links each is a separate login, and a host may allow just one at a time.
   */
  shell(): Promise<ShellProcess>;
  /** Connects to a Unix socket on the host, where the link can. Fails with `socket_unavailable`. */
  readonly openSocket?: (path: string) => Promise<Duplex>;
}

export interface ShellProcess extends Disposable {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves once the process is gone. Never rejects. */
  readonly ended: Promise<ShellEnd>;
}

export interface ShellEnd {
  readonly exitCode?: number;
  /** Set when the link failed and not the shell: a refused login, a lost connection, a stopped distro. */
  readonly failure?: VibexError;
}

export interface LinkOptions {
  /** The ssh config to use in place of the user's own. */
  readonly configFile?: string;
  /** Overrides the choice between the two SSH links. */
  readonly transport?: "ssh2" | "ssh";
  readonly prompter: Prompter;
  /** Set when the user did not ask for this attempt. It must not start a host that is stopped. */
  readonly reconnecting?: boolean;
  /** Set when the user only wants a report. That must not start a stopped host either. */
  readonly onlyIfRunning?: boolean;
  /**
   * Passwords and passphrases that worked, never one-time codes. The caller keeps this map in memory across the
   * attempts of one connection, so that a reconnect need not ask again.
   */
  readonly secrets?: Map<string, string>;
  /** Gives up on opening the link. */
  readonly signal?: AbortSignal;
}

/**
 * How a link asks the user things. Questions reject with `answer_needed` if nobody can be asked, or with `cancelled`.
 */
export interface Prompter {
  trustHostKey(question: HostKeyQuestion, signal?: AbortSignal): Promise<boolean>;
  ask(question: LoginQuestion, signal?: AbortSignal): Promise<string>;
  /** A banner or a warning, free of control characters. */
  notice(text: string): void;
}

export interface HostKeyQuestion {
  readonly host: string;
  readonly keyType: string;
  readonly fingerprint: string;
}

export interface LoginQuestion {
  readonly host: string;
  /** In the server's own words where it has any. May run over several lines. */
  readonly prompt: string;
  readonly secret: boolean;
}
