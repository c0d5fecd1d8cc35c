import type { EntryPath, Skipped } from "#protocol/contract/transfer.ts";

/** Progress reports. The sender and the receiver give the same ones, so a client treats uploads and downloads alike. */
export interface CopyObserver {
  started?(totals: { files: number; bytes: number; bytesDone: number }): void;
  /** Includes the part of a file that an earlier attempt had already copied. */
  moved?(bytes: number): void;
  /** A later attempt can resume after the entry `last`. */
  stored?(last: EntryPath, skipped: readonly Skipped[]): void;
}
