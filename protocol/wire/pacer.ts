import { MAX_PIECE_BYTES } from "../limits.ts";

const KIB = 1024;
/** How long a keystroke should have to wait behind bulk data at most. */
const TARGET_QUEUE_MS = 20;
const INITIAL_WINDOW_BYTES = 128 * KIB;
const MIN_WINDOW_BYTES = 32 * KIB;
const MAX_WINDOW_BYTES = 16 * KIB * KIB;
/** Routes change, so the shortest round trip is measured again this often, with the queue drained. */
const MIN_ROUND_TRIP_EXPIRY_MS = 10_000;
const RATE_PERIOD_MS = 500;

interface Mark {
  readonly sentBytes: number;
  readonly inFlight: number;
  readonly at: number;
  readonly drained: boolean;
}

/**
 * Limits the bytes in flight to a little more than the link carries in one round trip. TCP and SSH would each buffer
 * megabytes, and a keystroke cannot overtake data that they have already accepted.
 */
export class Pacer {
  /** The latest round trip, in milliseconds. */
  roundTrip = 0;
  #sentBytes = 0;
  #markedBytes = 0;
  #confirmedBytes = 0;
  #window = INITIAL_WINDOW_BYTES;
  #minRoundTrip = Number.POSITIVE_INFINITY;
  #minRoundTripAt = 0;
  #draining = false;
  /** The best delivery rates, in bytes a millisecond, of this period and the one before. */
  #rates = { current: 0, previous: 0, since: 0 };
  readonly #marks: Mark[] = [];

  get inFlight(): number {
    return this.#sentBytes - this.#confirmedBytes;
  }

  get hasRoom(): boolean {
    return this.inFlight < (this.#draining ? this.#window / 2 : this.#window);
  }

  get frameBytes(): number {
    return Math.min(MAX_PIECE_BYTES, this.#markSpacing);
  }

  /**
   * Bytes between marks. Each mark costs both sides a packet, but on a link that slows down the echoes are the sender's
   * only evidence that it is still alive.
   */
  get #markSpacing(): number {
    return Math.min(512 * KIB, Math.floor(this.#window / 16));
  }

  /** Counts a frame, and says whether a mark should follow it. */
  sent(bytes: number): boolean {
    this.#sentBytes += bytes;
    return this.#sentBytes - this.#markedBytes >= this.#markSpacing;
  }

  marked(now: number): void {
    const { inFlight } = this;
    const drained = this.#draining && inFlight <= this.#window / 2 + 2 * this.#markSpacing;
    this.#markedBytes = this.#sentBytes;
    this.#marks.push({ sentBytes: this.#sentBytes, inFlight, at: now, drained });
  }

  echoed(now: number): void {
    const mark = this.#marks.shift();
    if (!mark) return;
    this.#confirmedBytes = mark.sentBytes;
    this.roundTrip = Math.max(now - mark.at, 0.01);
    if (this.roundTrip <= this.#minRoundTrip || (mark.drained && this.#draining)) {
      this.#minRoundTrip = this.roundTrip;
      this.#minRoundTripAt = now;
    }
    this.#draining = now - this.#minRoundTripAt > MIN_ROUND_TRIP_EXPIRY_MS;
    // A mark says nothing about the link's capacity unless the window was at least half full.
    if (mark.inFlight >= this.#window / 2 && !mark.drained) this.#resize(mark, now);
  }

  #resize(mark: Mark, now: number): void {
    if (now - this.#rates.since > RATE_PERIOD_MS + 4 * this.#minRoundTrip) {
      this.#rates = { current: 0, previous: this.#rates.current, since: now };
    }
    this.#rates.current = Math.max(this.#rates.current, mark.inFlight / this.roundTrip);
    const fitted = Math.max(this.#rates.current, this.#rates.previous) * (this.#minRoundTrip + TARGET_QUEUE_MS);
    const linkIsIdle = this.roundTrip - this.#minRoundTrip < TARGET_QUEUE_MS / 2;
    const wanted = linkIsIdle ? Math.max(fitted, this.#window, 1.5 * mark.inFlight) : fitted;
    this.#window = Math.min(MAX_WINDOW_BYTES, Math.max(MIN_WINDOW_BYTES, wanted));
  }
}
