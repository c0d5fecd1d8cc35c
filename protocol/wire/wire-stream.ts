import { VibexError } from "../errors.ts";
import { INITIAL_CREDIT_BYTES, MAX_ITEM_BYTES, MAX_QUEUED_BYTES } from "../limits.ts";
import {
  type BinaryFrame,
  BinaryKind,
  decodeText,
  encodeText,
  joinBytes,
  malformed,
  NO_BYTES,
  parseJson,
  readUint32,
} from "./frames.ts";
import { creditCost, Outbox } from "./outbox.ts";
import type { Stream, StreamItem } from "./stream.ts";

/** What a stream needs of the connection that carries it. */
export interface Carrier {
  schedule(outbox: Outbox): void;
  grant(bytes: number): void;
  detach(error?: VibexError): void;
}

export class WireStream<Outgoing, Incoming> implements Stream<Outgoing, Incoming> {
  /** Checks each message as it is read. What it throws ends the iteration. */
  validate: (message: unknown) => Incoming = (message) => message as Incoming;
  readonly #carrier: Carrier;
  readonly #window: number;
  readonly #outbox: Outbox;
  readonly #parts = new Parts();
  readonly #inbox: BinaryFrame[] = [];
  readonly #closed = new AbortController();
  #error: VibexError | undefined;
  #ended = false;
  #wakeReader: (() => void) | undefined;
  /** The credit that the sender has left, counting only the frames that have arrived. */
  #granted = INITIAL_CREDIT_BYTES;
  #consumed = 0;

  constructor(id: number, window: number, carrier: Carrier) {
    this.#carrier = carrier;
    this.#window = window;
    this.#outbox = new Outbox(id, INITIAL_CREDIT_BYTES);
    if (window > INITIAL_CREDIT_BYTES) this.#grant(window - INITIAL_CREDIT_BYTES);
  }

  get signal(): AbortSignal {
    return this.#closed.signal;
  }

  write(bytes: Uint8Array, lane = 0): Promise<boolean> {
    return this.#enqueue(BinaryKind.bytes, lane, bytes);
  }

  send(message: Outgoing): Promise<boolean> {
    return this.#enqueue(BinaryKind.message, 0, encodeText(JSON.stringify(message)));
  }

  end(): Promise<boolean> {
    return this.#enqueue(BinaryKind.end, 0, NO_BYTES);
  }

  close(error?: VibexError): void {
    if (this.signal.aborted) return;
    this.#inbox.length = 0;
    this.#carrier.detach(error);
    this.detached(error);
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** Leaving a loop early closes nothing, so a later loop goes on from the next item. */
  async *[Symbol.asyncIterator](): AsyncGenerator<StreamItem<Incoming>, void> {
    for (;;) {
      const frame = this.#inbox.shift();
      if (frame) {
        const { kind, lane, payload } = frame;
        this.#consume(creditCost(payload.length));
        if (kind === BinaryKind.bytes) yield { bytes: payload, lane };
        else yield { message: this.validate(parseJson(decodeText(payload))) };
      } else if (this.#ended) return;
      else if (this.#error) throw this.#error;
      else if (this.signal.aborted) return;
      else {
        await new Promise<void>((resolve) => {
          this.#wakeReader = resolve;
        });
      }
    }
  }

  receive(frame: BinaryFrame): void {
    if (frame.kind === BinaryKind.credit) {
      this.#outbox.credit += readUint32(frame.payload, 0);
      this.#carrier.schedule(this.#outbox);
      return;
    }
    if (frame.kind === BinaryKind.end) this.#ended = true;
    else {
      const payload = this.#parts.add(frame);
      if (!payload) return;
      if (this.#granted <= 0) throw malformed("more on a stream than it had credit for");
      this.#granted -= creditCost(payload.length);
      this.#inbox.push({ ...frame, payload });
    }
    this.#wakeReader?.();
  }

  /** The other side closed the stream, or the connection is gone. */
  detached(error?: VibexError): void {
    this.#error = error;
    this.#outbox.discard();
    this.#closed.abort(error ?? CLOSED);
    this.#wakeReader?.();
  }

  #enqueue(kind: BinaryKind, lane: number, payload: Uint8Array): Promise<boolean> {
    if (payload.length > MAX_ITEM_BYTES) this.close(tooLarge());
    if (this.#outbox.queuedBytes + payload.length > MAX_QUEUED_BYTES) this.close(new VibexError("stream_overrun"));
    if (this.signal.aborted) return Promise.resolve(false);
    const sent = this.#outbox.push(kind, lane, payload);
    this.#carrier.schedule(this.#outbox);
    return sent;
  }

  #consume(cost: number): void {
    this.#consumed += cost;
    if (this.#consumed < this.#window / 4 || this.signal.aborted) return;
    this.#grant(this.#consumed);
    this.#consumed = 0;
  }

  #grant(bytes: number): void {
    this.#granted += bytes;
    this.#carrier.grant(bytes);
  }
}

const CLOSED = new VibexError("cancelled", "The stream was closed.");

export function tooLarge(): VibexError {
  return new VibexError("frame_too_large", `One request, reply or message may hold ${MAX_ITEM_BYTES / 2 ** 20} MiB.`);
}

/** Joins the pieces of an item. */
export class Parts {
  readonly #pieces: Uint8Array[] = [];
  #cost = 0;

  /** Returns the whole item once its last piece has arrived. */
  add({ kind, payload }: BinaryFrame): Uint8Array | undefined {
    this.#cost += Math.max(payload.length, 64);
    if (this.#cost > MAX_ITEM_BYTES + 64) throw tooLarge();
    this.#pieces.push(payload);
    if (kind === BinaryKind.part) return undefined;
    this.#cost = 0;
    return joinBytes(this.#pieces.splice(0));
  }
}
