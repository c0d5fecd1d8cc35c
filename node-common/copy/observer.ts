import type { EntryPath, Skipped } from "#protocol/contract/transfer.ts";

/** What either end of a copy reports, so that a client follows both directions alike. */
export interface CopyObserver {
  started?(totals: { files: number; bytes: number; bytesDone: number }): void;
  /** Counts the part of a file that was already there too. */
  moved?(bytes: number): void;
  /** A later attempt can go on after `last`. */
  stored?(last: EntryPath, skipped: readonly Skipped[]): void;
}
