import type { Remedy } from "#protocol/errors/remedies.ts";

export const CHECK_NAMES = [
  "settings",
  "client",
  "login",
  "host",
  "install",
  "self-test",
  "disk",
  "data",
  "logout",
  "server",
  "keepers",
  "tunnel",
  "pairing",
  "attach",
] as const;
export type CheckName = (typeof CHECK_NAMES)[number];

export interface Check {
  readonly name: CheckName;
  /** A `warning` is no obstacle to connecting. A check is `skipped` when it needs something that is not there. */
  readonly outcome: "ok" | "warning" | "failed" | "skipped";
  readonly text: string;
  /** The error's code. */
  readonly code?: string;
  readonly detail?: string;
  readonly next?: string;
  readonly remedy?: Remedy;
}

export interface Diagnosis {
  readonly ok: boolean;
  readonly checks: readonly Check[];
  /** Versions, kinds and sizes. Never a name, an address or a path: these are published. */
  readonly facts: Readonly<Record<string, string | number | boolean>>;
  /** The end of the host's logs, as they are. */
  readonly log: string;
}
