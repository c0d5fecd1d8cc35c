import type * as z from "zod";
import type { Area, ServerApi } from "#protocol/contract/declare.ts";
import type { ServerStatus } from "#protocol/contract/runtime.ts";
import type { Handlers } from "#protocol/wire/api.ts";
import type { Call } from "#protocol/wire/callee.ts";
import type { KeeperLink } from "../../keeper-api/keeper-link.ts";
import type { Device, Devices } from "./access/devices.ts";
import type { Foundation } from "./foundation.ts";
import type { WorkspaceLookup } from "./workspace-lookup.ts";

/** What every feature is given. A feature that needs another feature takes it as a further argument. */
export interface ServerContext extends Foundation {
  readonly devices: Devices;
  readonly workspaces: WorkspaceLookup;
  /** The running work of every feature. */
  work(): Work[];
  /** Has every feature end its work in a workspace and drop its records there. */
  clearWorkspace(workspaceId: string): Promise<void>;
  status(): ServerStatus;
}

export interface Work {
  readonly workspaceId: string;
  /** The keeper that holds it. */
  readonly keeper?: KeeperLink;
  /** As in `terminal "main" (vim)`. */
  readonly description: string;
}

/** For a mutation, `signal` is aborted by a cancel or the deadline, never by a lost connection. */
export interface CallContext extends Call {
  readonly device: Device;
  /** A mutation's idempotency key. */
  readonly key: string;
  /** Set when a `repeatable` mutation runs again because the server died in the middle of it. */
  readonly isRepeat: boolean;
}

/** Implements one area of the contract. */
export interface Feature<A extends Area> {
  readonly handlers: Handlers<ServerApi<A>, CallContext>;
  readonly collections: { readonly [Name in keyof A["collections"]]: () => z.output<A["collections"][Name]>[] };
  work?(): Work[];
  clearWorkspace?(workspaceId: string): Promise<void>;
  /** Whether the server should stay up for something that is not running work. */
  keepsAlive?(): boolean;
}
