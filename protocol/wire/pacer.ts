import { MAX_PIECE_BYTES } from "../limits.ts";

const KIB = 1024;
/** How long a keystroke may find the link busy with bulk data. */
const TARGET_QUEUE_MS = 20;
const INITIAL_WINDOW_BYTES = 128 * KIB;
const MIN_WINDOW_BYTES = 32 * KIB;
const MAX_WINDOW_BYTES = 16 * KIB * KIB;
/** Routes change, so the shortest round trip is measured again this often, with the queue drained. */
const MIN_ROUND_TRIP_LIFE_MS = 10_000;
const RATE_MEMORY_MS = 500;

interface Mark {
  readonly sentBytes: number;
  readonly inFlight: number;
  readonly at: number;
  readonly drained: boolean;
}

/**
 * Decides how much may be on its way at once: what the link carries in one round trip, and little more. TCP and SSH
 * would each buffer megabytes, and a keystroke cannot overtake what they have taken.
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

  /** Each echo costs both sides a packet. But they are also a sender's only sign of life if the link slows down. */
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
    this.#draining = now - this.#minRoundTripAt > MIN_ROUND_TRIP_LIFE_MS;
    // A sender with little to say learns nothing about what the link can take.
    if (mark.inFlight >= this.#window / 2 && !mark.drained) this.#resize(mark, now);
  }

  #resize(mark: Mark, now: number): void {
    if (now - this.#rates.since > RATE_MEMORY_MS + 4 * this.#minRoundTrip) {
      this.#rates = { current: 0, previous: this.#rates.current, since: now };
    }
    this.#rates.current = Math.max(this.#rates.current, mark.inFlight / this.roundTrip);
    const fitted = Math.max(this.#rates.current, this.#rates.previous) * (this.#minRoundTrip + TARGET_QUEUE_MS);
    const linkIsIdle = this.roundTrip - this.#minRoundTrip < TARGET_QUEUE_MS / 2;
    const wanted = linkIsIdle ? Math.max(fitted, this.#window, 1.5 * mark.inFlight) : fitted;
    this.#window = Math.min(MAX_WINDOW_BYTES, Math.max(MIN_WINDOW_BYTES, wanted));
  }
}
