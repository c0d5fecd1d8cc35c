import { type BinaryFrame, BinaryKind } from "./frames.ts";

/** A token bucket for each stream. One that stays within it counts as interactive, and is sent ahead of bulk data. */
const INTERACTIVE_BURST_BYTES = 4096;
const INTERACTIVE_BYTES_PER_MS = 16;

/** How much of the receiver's window an item uses. The fixed overhead also bounds a flood of tiny items. */
export const creditCost = (bytes: number): number => bytes + 64;

interface Pending {
  readonly kind: BinaryKind;
  readonly lane: number;
  readonly payload: Uint8Array;
  readonly settle: (sent: boolean) => void;
  offset: number;
}

/** One stream's unsent items. Any credit is enough to start an item, so an item larger than the window can be sent. */
export class Outbox {
  credit: number;
  queuedBytes = 0;
  readonly #stream: number;
  readonly #items: Pending[] = [];
  #allowance = INTERACTIVE_BURST_BYTES;
  #lastSentAt = 0;

  constructor(stream: number, credit: number) {
    this.#stream = stream;
    this.credit = credit;
  }

  get isReady(): boolean {
    const [next] = this.#items;
    return next !== undefined && (this.credit > 0 || next.offset > 0 || next.kind === BinaryKind.end);
  }

  isInteractive(now: number): boolean {
    return this.queuedBytes <= this.#allowanceAt(now);
  }

  push(kind: BinaryKind, lane: number, payload: Uint8Array): Promise<boolean> {
    this.queuedBytes += payload.length;
    return new Promise((settle) => this.#items.push({ kind, lane, payload, settle, offset: 0 }));
  }

  take(maxBytes: number, now: number): BinaryFrame | undefined {
    const [item] = this.#items;
    if (!item) return undefined;
    if (item.offset === 0) this.credit -= creditCost(item.payload.length);
    const payload = item.payload.subarray(item.offset, item.offset + maxBytes);
    item.offset += payload.length;
    this.queuedBytes -= payload.length;
    this.#allowance = Math.max(0, this.#allowanceAt(now) - payload.length);
    this.#lastSentAt = now;
    const isLast = item.offset === item.payload.length;
    if (isLast) this.#items.shift()?.settle(true);
    return { kind: isLast ? item.kind : BinaryKind.part, lane: item.lane, stream: this.#stream, payload };
  }

  discard(): void {
    this.queuedBytes = 0;
    for (const item of this.#items.splice(0)) item.settle(false);
  }

  #allowanceAt(now: number): number {
    return Math.min(INTERACTIVE_BURST_BYTES, this.#allowance + (now - this.#lastSentAt) * INTERACTIVE_BYTES_PER_MS);
  }
}
