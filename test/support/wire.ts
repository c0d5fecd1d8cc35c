import type { Socket } from "node:net";

export type Direction = "up" | "down";

export interface LinkShape {
  readonly roundTripMs?: number;
  /** In each direction, shared by all connections. */
  readonly bytesPerSecond?: number;
}

/** The link that the benchmarks call slow: a 100 ms round trip and 20 Mbit/s. */
export const slowLink: LinkShape = { roundTripMs: 100, bytesPerSecond: 2_500_000 };

/** What may queue for the bottleneck before the sender is held back, as in a router's buffer. */
const bufferBytes = 64 * 1024;
/** What may be on the way at once, as in TCP's largest window. */
const windowBytes = 6 * 1024 * 1024;
/** A limited rate delivers in pieces of about this long, so that a large read does not arrive as one burst. */
const pieceMs = 2;
const segmentBytes = 1460;

/** One direction of the network, shared by every connection. */
export class Wire {
  shape: LinkShape = {};
  delivered = 0;
  #busyUntil = 0;
  #alarm?: { at: number; ring: () => void };

  get delayMs(): number {
    return (this.shape.roundTripMs ?? 0) / 2;
  }

  get bytesPerMs(): number {
    return (this.shape.bytesPerSecond ?? Number.POSITIVE_INFINITY) / 1000;
  }

  /** Books the wire for some bytes, and returns when they arrive. */
  send(bytes: number, earliest: number): number {
    const start = Math.max(performance.now(), this.shape.bytesPerSecond ? this.#busyUntil : 0);
    this.#busyUntil = start + bytes / this.bytesPerMs;
    return Math.max(this.#busyUntil, earliest) + this.delayMs;
  }

  after(bytes: number, ring: () => void): void {
    this.#alarm = { at: this.delivered + bytes, ring };
  }

  count(bytes: number): void {
    this.delivered += bytes;
    if (!this.#alarm || this.delivered < this.#alarm.at) return;
    const { ring } = this.#alarm;
    this.#alarm = undefined;
    ring();
  }
}

/** One direction of one connection. Its end and its failure travel in order with its bytes. */
export class Lane {
  readonly #from: Socket;
  readonly #to: Socket;
  readonly #wire: Wire;
  readonly #queue: { due: number; content: Buffer | "end" | "failure" }[] = [];
  /** Loopback connects at once, so the round trip of TCP's handshake is added here. */
  readonly #connectedAt: number;
  #queuedBytes = 0;
  #held = false;
  #timer?: NodeJS.Timeout;

  constructor(from: Socket, to: Socket, wire: Wire, handshakeTrips: number) {
    this.#from = from;
    this.#to = to;
    this.#wire = wire;
    this.#connectedAt = performance.now() + wire.delayMs * handshakeTrips;
    from.on("data", (chunk: Buffer) => {
      const size = Math.min(chunk.length, Math.max(segmentBytes, Math.floor(wire.bytesPerMs * pieceMs)));
      for (let start = 0; start < chunk.length; start += size) this.#enqueue(chunk.subarray(start, start + size));
    });
    from.on("end", () => this.#enqueue("end"));
    from.on("error", () => this.#enqueue("failure"));
    to.on("drain", () => this.#deliver());
    to.on("close", () => this.#deliver());
  }

  hold(): void {
    this.#held = true;
  }

  release(): void {
    this.#held = false;
    this.#deliver();
  }

  #enqueue(content: Buffer | "end" | "failure"): void {
    const bytes = typeof content === "string" ? 0 : content.length;
    this.#queuedBytes += bytes;
    this.#queue.push({ due: this.#wire.send(bytes, this.#connectedAt), content });
    this.#deliver();
  }

  #deliver(): void {
    clearTimeout(this.#timer);
    for (let next = this.#queue[0]; next && !this.#held && !this.#to.writableNeedDrain; next = this.#queue[0]) {
      const waitMs = this.#to.destroyed ? 0 : next.due - performance.now();
      if (waitMs > 0) {
        this.#timer = setTimeout(() => this.#deliver(), waitMs);
        break;
      }
      this.#queue.shift();
      if (next.content === "end") this.#to.end();
      else if (next.content === "failure") this.#to.destroy();
      else this.#write(next.content);
    }
    const { bytesPerMs, delayMs } = this.#wire;
    const limit = this.#wire.shape.bytesPerSecond ? bufferBytes + bytesPerMs * delayMs : windowBytes;
    if (this.#queuedBytes > limit) this.#from.pause();
    else this.#from.resume();
  }

  #write(bytes: Buffer): void {
    this.#queuedBytes -= bytes.length;
    if (this.#to.destroyed) return;
    this.#to.write(bytes);
    this.#wire.count(bytes.length);
  }
}
