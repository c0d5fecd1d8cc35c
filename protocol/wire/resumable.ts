import { VibexError } from "../errors.ts";
import { STREAM_WINDOW_BYTES } from "../limits.ts";
import { malformed, NO_BYTES, readUint32, writeUint32 } from "./frames.ts";
import { creditCost } from "./outbox.ts";
import type { Stream, StreamItem } from "./stream.ts";

const Lane = {
  end: 253,
  /** Four bytes: how many items have been read, from the start. */
  confirm: 254,
  /** The same count, as the first item after a reconnect. It asks the other side to resend from there. */
  resume: 255,
} as const;

const costOf = ({ bytes }: StreamItem<unknown>): number => creditCost(bytes?.length ?? 0);

/**
 * A stream that survives reconnects and delivers each item exactly once. Each side keeps what it has sent until the
 * other confirms that it has read it.
 */
export class ResumableStream<Outgoing, Incoming> implements Stream<Outgoing, Incoming> {
  readonly #closed = new AbortController();
  readonly #unconfirmed: StreamItem<Outgoing>[] = [];
  readonly #inbox: StreamItem<Incoming>[] = [];
  #carrier: Stream<Outgoing, Incoming> | undefined;
  /** False after a reconnect, until the other side has said how many items it has read. */
  #maySend = false;
  #error: VibexError | undefined;
  #changed = Promise.withResolvers<void>();
  #itemsConfirmed = 0;
  #unconfirmedCost = 0;
  #inboxCost = 0;
  #itemsRead = 0;
  #readCost = 0;

  get signal(): AbortSignal {
    return this.#closed.signal;
  }

  /**
   * Sends and receives over `carrier` until it ends. Rejects if the carrier breaks, and can then be called again with a
   * new one. Both sides must pass the same `isResuming`.
   */
  async runOver(carrier: Stream<Outgoing, Incoming>, isResuming: boolean): Promise<void> {
    const previous = this.#carrier;
    this.#carrier = carrier;
    this.#maySend = false;
    previous?.close(new VibexError("connection_lost"));
    if (isResuming) {
      this.#inbox.length = this.#inboxCost = 0;
      this.#confirm(Lane.resume);
    } else this.#sendUnconfirmed();
    if (this.signal.aborted) carrier.close();
    for await (const item of carrier) {
      if (carrier !== this.#carrier) return;
      if (item.lane === Lane.confirm || item.lane === Lane.resume) this.#dropConfirmed(readUint32(item.bytes, 0));
      else this.#accept(item);
      if (item.lane === Lane.resume) this.#sendUnconfirmed();
      this.#notify();
    }
    if (carrier === this.#carrier) this.close();
  }

  write(bytes: Uint8Array, lane = 0): Promise<boolean> {
    return this.#push({ bytes, lane });
  }

  send(message: Outgoing): Promise<boolean> {
    return this.#push({ message });
  }

  end(): Promise<boolean> {
    return this.write(NO_BYTES, Lane.end);
  }

  close(error?: VibexError): void {
    if (this.signal.aborted) return;
    this.#error = error;
    this.#carrier?.close(error);
    this.#closed.abort(error);
    this.#notify();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<StreamItem<Incoming>, void> {
    for (;;) {
      const item = this.#inbox.shift();
      if (item) {
        this.#itemsRead++;
        this.#inboxCost -= costOf(item);
        this.#readCost += costOf(item);
        if (this.#readCost >= STREAM_WINDOW_BYTES / 8) this.#confirm(Lane.confirm);
        if (item.lane === Lane.end) return;
        yield item;
      } else if (this.#error) throw this.#error;
      else if (this.signal.aborted) return;
      else await this.#changed.promise;
    }
  }

  async #push(item: StreamItem<Outgoing>): Promise<boolean> {
    if (this.signal.aborted) return false;
    this.#unconfirmed.push(item);
    this.#unconfirmedCost += costOf(item);
    if (this.#maySend) this.#transmit(item);
    while (this.#unconfirmedCost >= STREAM_WINDOW_BYTES && !this.signal.aborted) await this.#changed.promise;
    return !this.signal.aborted;
  }

  #accept(item: StreamItem<Incoming>): void {
    if (this.#inboxCost > 2 * STREAM_WINDOW_BYTES) throw malformed("more on a stream than it had credit for");
    this.#inbox.push(item);
    this.#inboxCost += costOf(item);
  }

  #transmit(item: StreamItem<Outgoing>): void {
    void (item.bytes ? this.#carrier?.write(item.bytes, item.lane) : this.#carrier?.send(item.message));
  }

  #sendUnconfirmed(): void {
    this.#maySend = true;
    for (const item of this.#unconfirmed) this.#transmit(item);
  }

  #confirm(lane: number): void {
    this.#readCost = 0;
    void this.#carrier?.write(writeUint32(new Uint8Array(4), 0, this.#itemsRead), lane);
  }

  #dropConfirmed(count: number): void {
    // Counts wrap at 32 bits.
    for (const item of this.#unconfirmed.splice(0, (count - this.#itemsConfirmed) >>> 0))
      this.#unconfirmedCost -= costOf(item);
    this.#itemsConfirmed = count;
  }

  #notify(): void {
    this.#changed.resolve();
    this.#changed = Promise.withResolvers();
  }
}
