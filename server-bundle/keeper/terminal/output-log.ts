/** A viewer that is no further behind than this gets every byte. One that is gets a snapshot. */
const REPLAY_BYTES = 1024 * 1024;
const PIECE_BYTES = 48 * 1024;
const CUT_SPACING_BYTES = 16 * 1024;

/** A terminal's latest output, by offset. In memory only. */
export class OutputLog {
  /** The offset after the last byte. */
  end = 0;
  #buffer = Buffer.allocUnsafeSlow(4096);
  #used = 0;
  /** Offsets at which a piece may end without splitting a character or a sequence. */
  #cuts: number[] = [];

  has(offset: number): boolean {
    return offset <= this.end && this.end - offset <= Math.min(this.#used, REPLAY_BYTES);
  }

  append(text: string): void {
    const mostBytes = 3 * text.length;
    if (this.#used + mostBytes > this.#buffer.length) this.#makeRoom(mostBytes);
    const written = this.#buffer.write(text, this.#used);
    this.#used += written;
    this.end += written;
    if (this.end - (this.#cuts.at(-1) ?? 0) >= CUT_SPACING_BYTES) this.#cuts.push(this.end);
  }

  /** The next piece from an offset that the log has. */
  read(offset: number): Uint8Array {
    const until = this.#cuts.find((cut) => cut >= offset + PIECE_BYTES) ?? this.end;
    return Buffer.copyBytesFrom(this.#buffer, this.#used - (this.end - offset), until - offset);
  }

  #makeRoom(bytes: number): void {
    const kept = Math.min(this.#used, REPLAY_BYTES);
    const needed = 2 * kept + bytes;
    const target = needed > this.#buffer.length ? Buffer.allocUnsafeSlow(needed + bytes) : this.#buffer;
    this.#buffer.copy(target, 0, this.#used - kept, this.#used);
    this.#buffer = target;
    this.#used = kept;
    this.#cuts = this.#cuts.filter((cut) => this.has(cut));
  }
}
