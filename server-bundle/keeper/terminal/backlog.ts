import type { TerminalSize } from "#protocol/contract/terminals.ts";
import { SCROLLBACK_LINES } from "#protocol/limits.ts";
import { MAX_BLOCK_ROWS } from "../../parser/api.ts";
import { ByteQueue } from "../byte-queue.ts";
import { isPlain, remainingStyles } from "./plain-output.ts";

const KIB = 1024;
/** Small writes are joined until their entry has this much. */
const ENTRY_BYTES = 4 * KIB;
const MAX_JOB_BYTES = 256 * KIB;
/** A resize counts as this much output, so that the backlog's limit also bounds resizes. */
const RESIZE_BYTES = 16 * KIB;
/** Plain lines up to this long, on average, are worth keeping unparsed in the hope that they can be skipped. */
const SKIPPABLE_LINE_BYTES = 400;
const MAX_SKIPPED_STYLE_BYTES = 16 * KIB;

interface Output {
  readonly kind: "output";
  bytes: number;
  /** Counted only in plain output. */
  lines: number;
  isPlain: boolean;
  hasQuery: boolean;
}

interface Resize {
  readonly kind: "resize";
  size: TerminalSize;
}

/** Called when everything before it has been parsed, or with the reason why that cannot be done now. */
export interface Waiter {
  readonly kind: "waiter";
  readonly settle: (failure?: Error) => void;
}

/**
 * What has happened to a terminal and has not been parsed yet, in order.
 *
 * The emulator is slower than a PTY, and most of a flood scrolls out of the scrollback unseen. So once enough plain
 * lines follow an entry to push it all the way out, the entry is skipped and only its styles are kept.
 */
export class Backlog {
  #entries: (Output | Resize | Waiter)[] = [];
  readonly #bytes = new ByteQueue();
  /** Comes before the first entry. */
  #skippedStyles = "";
  #plainLines = 0;
  readonly #counts = { notPlain: 0, resizes: 0, awaited: 0 };

  get first(): Output | Resize | Waiter | undefined {
    return this.#entries[0];
  }

  get memoryBytes(): number {
    return this.#bytes.memoryBytes;
  }

  /** How much there is to parse. */
  get size(): number {
    return this.#bytes.length + this.#counts.resizes * RESIZE_BYTES;
  }

  /** `size`, less an allowance for plain lines that may still be skipped. */
  get excess(): number {
    return this.size - Math.min(this.#plainLines, 1.2 * SCROLLBACK_LINES) * SKIPPABLE_LINE_BYTES;
  }

  get isAllPlain(): boolean {
    return this.#counts.notPlain === 0;
  }

  get hasResize(): boolean {
    return this.#counts.resizes > 0;
  }

  /** Whether a viewer or a reader is waiting for the screen, or the program is waiting for the reply to a query. */
  get isAwaited(): boolean {
    return this.#counts.awaited > 0;
  }

  addOutput(text: string, hasQuery: boolean): void {
    const last = this.#entries.at(-1);
    const joins = last?.kind === "output" && last.bytes < ENTRY_BYTES;
    const entry: Output = joins ? last : { kind: "output", bytes: 0, lines: 0, isPlain: true, hasQuery: false };
    if (joins) this.#count(entry, -1);
    else this.#entries.push(entry);
    entry.bytes += this.#bytes.push(text);
    entry.isPlain &&= isPlain(text);
    entry.lines = entry.isPlain ? entry.lines + countLines(text) : 0;
    entry.hasQuery ||= hasQuery;
    this.#count(entry, 1);
  }

  add(entry: Resize | Waiter): void {
    this.#entries.push(entry);
    this.#count(entry, 1);
  }

  /**
   * Drops lines that later lines would push out of the scrollback. Call only if the whole backlog is plain, the screen
   * scrolls plainly, and no parser job is reading the backlog.
   */
  skipScrolledOutLines(screenRows: number): void {
    // Beyond its limit, the scrollback has the rest of its oldest block, and the recent rows that are in no block yet.
    const depth = SCROLLBACK_LINES + 3 * MAX_BLOCK_ROWS + 2 * screenRows;
    for (let { first } = this; first?.kind === "output"; { first } = this) {
      if (this.#plainLines - first.lines <= depth || this.#skippedStyles.length > MAX_SKIPPED_STYLE_BYTES) return;
      const bytes = this.#bytes.view(0, first.bytes);
      if (bytes.includes(0x1b)) this.#skippedStyles = remainingStyles(this.#skippedStyles + bytes.toString("latin1"));
      this.removeFirst();
    }
  }

  /** The output at the start, as much as one job takes. */
  nextOutput(): { text: string; hasQuery: boolean } {
    let bytes = 0;
    let hasQuery = false;
    for (const entry of this.#entries) {
      if (entry.kind !== "output" || bytes >= MAX_JOB_BYTES) break;
      bytes += entry.bytes;
      hasQuery ||= entry.hasQuery;
    }
    return { text: this.#skippedStyles + this.#bytes.view(0, bytes).toString(), hasQuery };
  }

  /** Removes this much of what `nextOutput` gave. */
  removeOutput(bytes: number): void {
    let rest = bytes - this.#skippedStyles.length;
    this.#skippedStyles = this.#skippedStyles.slice(bytes);
    for (let { first } = this; rest > 0 && first?.kind === "output"; { first } = this) {
      const count = Math.min(rest, first.bytes);
      if (count === first.bytes) this.removeFirst();
      else {
        this.#count(first, -1);
        this.#bytes.drop(count);
        // The remaining line count is unknown. Counting too few is safe, as it only delays skipping.
        Object.assign(first, { bytes: first.bytes - count, lines: 0 });
        this.#count(first, 1);
      }
      rest -= count;
    }
  }

  removeFirst(): void {
    const entry = this.#entries.shift();
    if (entry) this.#count(entry, -1);
    if (entry?.kind === "output") this.#bytes.drop(entry.bytes);
  }

  removeWaiters(): Waiter[] {
    const waiters = this.#entries.filter((entry) => entry.kind === "waiter");
    this.#entries = this.#entries.filter((entry) => entry.kind !== "waiter");
    for (const waiter of waiters) this.#count(waiter, -1);
    return waiters;
  }

  /** The end of the output. Unless it is all of it, it may start in the middle of a sequence. */
  tail(maxBytes: number): string {
    const from = Math.max(0, this.#bytes.length - maxBytes);
    return (from === 0 ? this.#skippedStyles : "") + this.#bytes.view(from).toString();
  }

  shrink(): void {
    this.#bytes.shrink();
  }

  /** Empties the backlog. The caller must remove the waiters first. */
  clear(): void {
    while (this.first) this.removeFirst();
    this.#skippedStyles = "";
    this.shrink();
  }

  #count(entry: Output | Resize | Waiter, sign: 1 | -1): void {
    const counts = this.#counts;
    if (entry.kind === "output") this.#plainLines += sign * entry.lines;
    if (entry.kind !== "output" || !entry.isPlain) counts.notPlain += sign;
    if (entry.kind === "resize") counts.resizes += sign;
    if (entry.kind === "waiter" || (entry.kind === "output" && entry.hasQuery)) counts.awaited += sign;
  }
}

/** A line feed with no carriage return before it does not start a fresh line. */
function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) {
    if (text.charCodeAt(at - 1) === 13) lines++;
  }
  return lines;
}
