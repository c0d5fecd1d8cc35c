import type { PairingOffer, ServerStatus } from "../contract/runtime.ts";

/**
 * The version of the install folder's structure, kept in its `layout` file. Releases that agree on it can share a
 * folder.
 */
export const LAYOUT_VERSION = 1;

/** What `vibex-server start`, `activate`, `rollback` and `restart` print. */
export interface StartReport {
  readonly status: ServerStatus;
  /** Present when the command was given `--pairing`. */
  readonly offer?: PairingOffer;
  /** Things that work less well on this host than the user would expect, each with its remedy. */
  readonly warnings: readonly string[];
}

/** The release that a version's folder holds. Folders are named `<release>-<system>-<processor>-<hash>`. */
export function releaseOf(versionId: string): string {
  return versionId.split("-").slice(0, -3).join("-");
}
