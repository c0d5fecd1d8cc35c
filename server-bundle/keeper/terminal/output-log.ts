import { deflatePart, inflateParts } from "../../host/deflate-part.ts";
import { ByteQueue } from "../byte-queue.ts";

/** A viewer that is at most this far behind gets every byte. One that is further behind gets a snapshot. */
const REPLAY_BYTES = 1024 * 1024;
/** A piece is closed once it has this much. */
const PIECE_BYTES = 48 * 1024;
/** Less than this is not worth compressing. */
const MIN_PACKED_BYTES = 16 * 1024;

/** Starts and ends between characters and between escape sequences. */
interface Piece {
  readonly start: number;
  length: number;
  /** Set once the piece is compressed. The compressed pieces are always the oldest. */
  packedLength?: number;
}

/** A terminal's latest output, by offset. In memory only. */
export class OutputLog {
  /** The offset after the last byte. */
  end = 0;
  readonly #pieces: Piece[] = [];
  readonly #packed = new ByteQueue();
  readonly #raw = new ByteQueue();

  get memoryBytes(): number {
    return this.#packed.memoryBytes + this.#raw.memoryBytes;
  }

  has(offset: number): boolean {
    return offset <= this.end && offset >= Math.max(this.#pieces[0]?.start ?? this.end, this.end - REPLAY_BYTES);
  }

  append(text: string): void {
    const length = this.#raw.push(text);
    const last = this.#pieces.at(-1);
    if (last && last.length < PIECE_BYTES && last.packedLength === undefined) last.length += length;
    else this.#pieces.push({ start: this.end, length });
    this.end += length;
    while ((this.#pieces[1]?.start ?? this.end) <= this.end - REPLAY_BYTES) this.#dropOldest();
  }

  /** The rest of the piece at an offset that the log has. */
  read(offset: number): Uint8Array {
    let packedAt = 0;
    for (const { start, length, packedLength } of this.#pieces) {
      if (offset >= start + length) packedAt += packedLength ?? 0;
      else if (packedLength === undefined) return Buffer.from(this.#rawBetween(offset, start + length));
      else return inflateParts(this.#packed.view(packedAt, packedAt + packedLength)).subarray(offset - start);
    }
    return new Uint8Array();
  }

  /** Compresses one piece, which takes about a millisecond. False once there is nothing more to gain. */
  packOnePiece(): boolean {
    const piece = this.#pieces.find(({ packedLength }) => packedLength === undefined);
    if (!piece || this.#raw.length < MIN_PACKED_BYTES) {
      this.#shrink();
      return false;
    }
    piece.packedLength = this.#packed.push(deflatePart(this.#raw.view(0, piece.length), 1));
    this.#raw.drop(piece.length);
    return true;
  }

  /** Frees memory. A viewer that needs what was dropped gets a snapshot. */
  dropOlderHalf(): void {
    for (let count = Math.ceil(this.#pieces.length / 2); count > 0; count--) this.#dropOldest();
    this.#shrink();
  }

  clear(): void {
    while (this.#pieces.length > 0) this.#dropOldest();
    this.#shrink();
  }

  #rawBetween(from: number, until: number): Buffer {
    const rawStart = this.end - this.#raw.length;
    return this.#raw.view(from - rawStart, until - rawStart);
  }

  #dropOldest(): void {
    const { length = 0, packedLength } = this.#pieces.shift() ?? {};
    if (packedLength === undefined) this.#raw.drop(length);
    else this.#packed.drop(packedLength);
  }

  #shrink(): void {
    this.#packed.shrink();
    this.#raw.shrink();
  }
}
