const NEWLINE = 0x0a;

/** Splits what a shell prints at the lines that start with a marker, however the bytes are cut into chunks. */
export class MarkedOutput {
  readonly #marker: Buffer;
  /** Bytes that may yet turn out to be, or to start, a marker's line. */
  #held: Buffer = Buffer.alloc(0);

  constructor(marker: string) {
    this.#marker = Buffer.from(`\n${marker} `);
  }

  push(chunk: Buffer): void {
    this.#held = this.#held.length === 0 ? chunk : Buffer.concat([this.#held, chunk]);
  }

  /** Takes the bytes up to the next marker, and that marker's words once its whole line has come. */
  next(): { text: Buffer; words?: string[] } {
    const held = this.#held;
    const start = held.indexOf(this.#marker);
    const end = start < 0 ? -1 : held.indexOf(NEWLINE, start + 1);
    if (end < 0) {
      const certain = start < 0 ? Math.max(0, held.length - this.#marker.length) : start;
      this.#held = held.subarray(certain);
      return { text: held.subarray(0, certain) };
    }
    this.#held = held.subarray(end + 1);
    return { text: held.subarray(0, start), words: held.toString("utf8", start + this.#marker.length, end).split(" ") };
  }

  /** Takes whatever is left. */
  rest(): Buffer {
    const rest = this.#held;
    this.#held = Buffer.alloc(0);
    return rest;
  }
}
