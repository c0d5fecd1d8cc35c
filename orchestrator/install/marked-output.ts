const NEWLINE = 0x0a;

/** Splits what a shell prints at the lines that start with a marker, however the bytes are cut into chunks. */
export class MarkedOutput {
  readonly #marker: Buffer;
  /** Unread bytes, which may include the start of a marker line. */
  #buffered: Buffer = Buffer.alloc(0);

  constructor(marker: string) {
    this.#marker = Buffer.from(`\n${marker} `);
  }

  push(chunk: Buffer): void {
    this.#buffered = this.#buffered.length === 0 ? chunk : Buffer.concat([this.#buffered, chunk]);
  }

  /** Consumes the bytes up to the next marker, and the marker's words if its whole line has arrived. */
  next(): { text: Buffer; words?: string[] } {
    const buffered = this.#buffered;
    const start = buffered.indexOf(this.#marker);
    const end = start < 0 ? -1 : buffered.indexOf(NEWLINE, start + 1);
    if (end < 0) {
      const safeLength = start < 0 ? Math.max(0, buffered.length - this.#marker.length) : start;
      this.#buffered = buffered.subarray(safeLength);
      return { text: buffered.subarray(0, safeLength) };
    }
    this.#buffered = buffered.subarray(end + 1);
    return {
      text: buffered.subarray(0, start),
      words: buffered.toString("utf8", start + this.#marker.length, end).split(" "),
    };
  }

  /** Consumes all remaining bytes. */
  rest(): Buffer {
    const rest = this.#buffered;
    this.#buffered = Buffer.alloc(0);
    return rest;
  }
}
