import { VibexError } from "../errors.ts";
import { MAX_ITEM_BYTES, MAX_PIECE_BYTES, STREAM_WINDOW_BYTES } from "../limits.ts";
import {
  type BinaryFrame,
  BinaryKind,
  decodeBinary,
  decodeJson,
  decodeText,
  encodeBinary,
  encodeText,
  type JsonFrame,
  NO_BYTES,
  writeUint32,
} from "./frames.ts";
import { Outbox } from "./outbox.ts";
import { Pacer } from "./pacer.ts";
import type { Frame, Transport } from "./transport.ts";
import { Parts, tooLarge, WireStream } from "./wire-stream.ts";

/** A longer JSON frame is sent in parts, taking turns with the streams, so that it does not delay them. */
const DIRECT_JSON_CHARACTERS = 8192;

export interface WireOptions {
  /**
   * Limits the data in flight to what the link can carry. Between local processes, each stream's own window is enough.
   */
  readonly paced?: boolean;
}

/** One connection, shared fairly between JSON frames and any number of streams. */
export class Wire {
  /** Resolves with the reason once the connection has ended. */
  readonly closed: Promise<VibexError>;
  reason: VibexError | undefined;
  lastReceivedAt = performance.now();
  readonly #transport: Transport;
  readonly #onFrame: (frame: JsonFrame) => void;
  readonly #paced: boolean;
  readonly #pacer = new Pacer();
  readonly #closing = Promise.withResolvers<VibexError>();
  readonly #streams = new Map<number, Pick<WireStream<never, unknown>, "receive" | "detached">>();
  /** The outboxes that have something to send, in the order in which they will be served. */
  readonly #ready = new Set<Outbox>();
  readonly #largeFrames = new Outbox(0, Number.POSITIVE_INFINITY);
  readonly #largeFrameParts = new Parts();
  readonly #echoListeners: (((roundTrip: number) => void) | undefined)[] = [];

  constructor(transport: Transport, onFrame: (frame: JsonFrame) => void, { paced = false }: WireOptions = {}) {
    this.closed = this.#closing.promise;
    this.#transport = transport;
    this.#onFrame = onFrame;
    this.#paced = paced;
    transport.listener = {
      frame: (frame) => {
        try {
          this.#receive(frame);
        } catch (error) {
          this.close(VibexError.from(error));
        }
      },
      closed: (reason) => this.#finish(reason),
    };
  }

  get streamCount(): number {
    return this.#streams.size;
  }

  /** Bytes that are queued or sent, and not yet confirmed by the other side. */
  get backlogBytes(): number {
    return this.#pacer.inFlight + this.#largeFrames.queuedBytes;
  }

  hasStream(id: number): boolean {
    return this.#streams.has(id);
  }

  /** A large request or reply may be overtaken by later frames. Throws past the size limit. */
  sendJson(frame: JsonFrame): void {
    if (this.reason) return;
    const text = JSON.stringify(frame);
    if (text.length <= DIRECT_JSON_CHARACTERS) return this.#transmit(text);
    const bytes = encodeText(text);
    if (bytes.length > MAX_ITEM_BYTES) throw tooLarge();
    void this.#largeFrames.push(BinaryKind.message, 0, bytes);
    // Other frames must keep their order: a stream's data must follow its attach frame, and events are numbered.
    const mayWait = frame.type === "rpc_request" || frame.type === "rpc_response";
    if (mayWait) this.#schedule(this.#largeFrames);
    else while (this.#largeFrames.isReady) this.#sendPiece(this.#largeFrames);
  }

  openStream<Outgoing, Incoming>(id: number, window = STREAM_WINDOW_BYTES): WireStream<Outgoing, Incoming> {
    const stream = new WireStream<Outgoing, Incoming>(id, window, {
      schedule: (outbox) => this.#schedule(outbox),
      grant: (bytes) => this.#sendSignal(BinaryKind.credit, id, writeUint32(new Uint8Array(4), 0, bytes)),
      detach: (error) => {
        this.#streams.delete(id);
        this.sendJson({ type: "control", op: "detach", stream: id, error: error?.toJSON() });
      },
    });
    if (this.reason) stream.detached(this.reason);
    else this.#streams.set(id, stream);
    return stream;
  }

  /** Calls back with the round trip in milliseconds, unless the connection ends first. */
  ping(onEcho?: (roundTrip: number) => void): void {
    this.#pacer.marked(performance.now());
    this.#echoListeners.push(onEcho);
    this.#sendSignal(BinaryKind.mark, 0, NO_BYTES);
  }

  /** Resolves once the other side has received all that was sent, or the connection has ended. */
  async flush(): Promise<void> {
    await Promise.race([this.closed, new Promise((resolve) => this.ping(resolve))]);
  }

  /** Tells the other side why, and ends the connection. */
  close(reason = new VibexError("connection_lost")): void {
    this.sendJson({ type: "control", op: "goodbye", error: reason.toJSON() });
    this.#finish(reason);
  }

  #finish(reason: VibexError): void {
    if (this.reason) return;
    this.reason = reason;
    this.#transport.listener = undefined;
    this.#transport.close();
    this.#largeFrames.discard();
    this.#ready.clear();
    for (const stream of this.#streams.values()) stream.detached(reason);
    this.#streams.clear();
    this.#closing.resolve(reason);
  }

  #receive(frame: Frame): void {
    this.lastReceivedAt = performance.now();
    if (typeof frame === "string") this.#receiveJson(decodeJson(frame));
    else this.#receiveBinary(decodeBinary(frame));
  }

  #receiveJson(frame: JsonFrame): void {
    if (frame.type === "control" && frame.op === "goodbye") this.#finish(VibexError.fromShape(frame.error));
    else if (frame.type === "control" && frame.op === "detach") {
      this.#streams.get(frame.stream)?.detached(frame.error && VibexError.fromShape(frame.error));
      this.#streams.delete(frame.stream);
    } else this.#onFrame(frame);
  }

  #receiveBinary(frame: BinaryFrame): void {
    if (frame.kind === BinaryKind.mark) this.#sendSignal(BinaryKind.echo, 0, NO_BYTES);
    else if (frame.kind === BinaryKind.echo) {
      this.#pacer.echoed(this.lastReceivedAt);
      this.#echoListeners.shift()?.(this.#pacer.roundTrip);
      this.#pump();
    } else if (frame.stream === 0) {
      const whole = this.#largeFrameParts.add(frame);
      if (whole) this.#receiveJson(decodeJson(decodeText(whole)));
    } else {
      // Ignore an unknown stream: frames for one that we have just closed may still be on their way.
      this.#streams.get(frame.stream)?.receive(frame);
    }
  }

  #schedule(outbox: Outbox): void {
    while (outbox.isReady && outbox.isInteractive(performance.now())) this.#sendPiece(outbox);
    if (!outbox.isReady) return;
    this.#ready.add(outbox);
    this.#pump();
  }

  #pump(): void {
    for (const outbox of this.#ready) {
      if (this.#paced && !this.#pacer.hasRoom) return;
      this.#ready.delete(outbox);
      if (outbox.isReady) this.#sendPiece(outbox);
      if (outbox.isReady) this.#ready.add(outbox);
    }
  }

  #sendPiece(outbox: Outbox): void {
    const frame = outbox.take(this.#paced ? this.#pacer.frameBytes : MAX_PIECE_BYTES, performance.now());
    if (frame) this.#transmit(encodeBinary(frame));
  }

  #transmit(frame: Frame): void {
    this.#transport.send(frame);
    if (this.#paced && this.#pacer.sent(frame.length)) this.ping();
  }

  #sendSignal(kind: BinaryKind, stream: number, payload: Uint8Array): void {
    if (!this.reason) this.#transport.send(encodeBinary({ kind, lane: 0, stream, payload }));
  }
}
