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
  /** A `warning` does not prevent connecting. A check is `skipped` when something that it depends on is missing. */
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
  /** Versions, kinds and sizes. Never a name, an address or a path, because facts go into the public report. */
  readonly facts: Readonly<Record<string, string | number | boolean>>;
  /** The last lines of the host's logs, unfiltered. */
  readonly log: string;
}
