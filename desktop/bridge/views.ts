import type { ServerStatus } from "#protocol/contract/runtime.ts";
import type { ErrorShape } from "#protocol/errors.ts";

/** The kind of link, as in `ssh` or `wsl`. It only chooses an icon. */
export type HostKind = string;

/** A target that the user could connect to. */
export interface Candidate {
  readonly host: string;
  readonly kind: HostKind;
  readonly detail: string;
}

export interface Discovery {
  readonly candidates: readonly Candidate[];
  readonly problems: readonly ErrorShape[];
}

export interface StepView {
  readonly label: string;
  readonly state: "done" | "skipped" | "current" | "ahead";
  readonly detail?: string;
  readonly bytes?: { readonly done: number; readonly total: number };
}

export interface Forward {
  readonly port: number;
  readonly localPort: number;
}

export interface HostView {
  /** The target in its normalised form. */
  readonly id: string;
  readonly kind: HostKind;
  readonly isThisMachine: boolean;
  readonly phase: "disconnected" | "connecting" | "ready" | "reconnecting" | "failed";
  /** Goes up each time the host becomes ready, so that views know to reload their data. */
  readonly epoch: number;
  /** The steps of the latest attempt to connect. */
  readonly steps: readonly StepView[];
  /** Why it failed, or why it is reconnecting. */
  readonly error?: ErrorShape;
  readonly latencyMs?: number;
  /** The server's status when the host was last ready. */
  readonly status?: ServerStatus;
  /** Whether this device is paired at a level that cannot type or change anything. */
  readonly onlyWatches?: boolean;
  /** Banners and warnings since the user last connected. */
  readonly notices: readonly string[];
  readonly log: readonly string[];
  readonly forwards: readonly Forward[];
}

export type QuestionBody =
  | { readonly type: "host-key"; readonly host: string; readonly keyType: string; readonly fingerprint: string }
  | { readonly type: "login"; readonly host: string; readonly prompt: string; readonly secret: boolean }
  | { readonly type: "confirm"; readonly host: string; readonly text: string };
export type Question = QuestionBody & { readonly id: string; readonly target: string };

export interface InstallationView {
  readonly clientVersion: string;
  readonly current?: string;
  readonly previous?: string;
  readonly pinned: boolean;
}

export interface CheckView {
  readonly name: string;
  readonly outcome: "ok" | "warning" | "failed" | "skipped";
  readonly text: string;
  readonly code?: string;
  readonly detail?: string;
  readonly next?: string;
  readonly remedy?: ErrorShape["remedy"];
}

export interface Examination {
  readonly checks: readonly CheckView[];
  /** Markdown that is fit for a public bug tracker. */
  readonly report: string;
}

export interface BackupList {
  /** The backup's folder on this computer. */
  readonly folder: string;
  readonly backups: readonly { readonly name: string; readonly bytes: number; readonly madeAt: number }[];
}

/** A collection's entities in order. An entity that has not changed since the last update is sent as its id alone. */
export type CollectionPatch = readonly (string | { readonly id: string })[];

/** What has changed. The first update has everything. */
export interface AppUpdate {
  readonly hosts: readonly HostView[];
  readonly questions: readonly Question[];
  /** By host, then by collection. */
  readonly collections: Readonly<Record<string, Readonly<Record<string, CollectionPatch>>>>;
}
