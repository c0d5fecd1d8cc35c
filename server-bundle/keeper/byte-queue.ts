const PAGE_BYTES = 4096;
/** Unused capacity up to this size is kept, as releasing it costs a copy. */
const SPARE_BYTES = 16 * 1024;
const EMPTY_BUFFER = new ArrayBuffer(0, { maxByteLength: 0 });

/**
 * Bytes that are added at the end and dropped from the start. They lie in a resizable buffer, because shrinking one
 * returns its pages to the system at once. An ordinary buffer waits for the garbage collector, and malloc may then
 * keep the memory anyway.
 */
export class ByteQueue {
  length = 0;
  #buffer = EMPTY_BUFFER;
  #bytes = Buffer.from(EMPTY_BUFFER);
  #start = 0;

  get memoryBytes(): number {
    return this.#bytes.length;
  }

  /** Returns the number of bytes added. */
  push(data: string | Uint8Array): number {
    const count = Buffer.byteLength(data);
    const needed = this.length + count;
    if (this.#start + needed > this.#bytes.length) this.#moveTo(Math.max(this.#bytes.length, 2 * needed));
    if (typeof data === "string") this.#bytes.write(data, this.#start + this.length);
    else this.#bytes.set(data, this.#start + this.length);
    this.length = needed;
    return count;
  }

  /** Valid only until the queue next changes. */
  view(from = 0, until = this.length): Buffer {
    return this.#bytes.subarray(this.#start + from, this.#start + until);
  }

  drop(count: number): void {
    this.#start += count;
    this.length -= count;
  }

  /** Returns unused capacity to the system. */
  shrink(): void {
    if (this.length === 0 || this.#bytes.length - this.length > SPARE_BYTES) this.#moveTo(this.length);
  }

  clear(): void {
    this.drop(this.length);
    this.shrink();
  }

  #moveTo(size: number): void {
    const capacity = Math.ceil(size / PAGE_BYTES) * PAGE_BYTES;
    if (capacity === this.#bytes.length) this.#bytes.copyWithin(0, this.#start, this.#start + this.length);
    else {
      const buffer = capacity > 0 ? new ArrayBuffer(capacity, { maxByteLength: capacity }) : EMPTY_BUFFER;
      const bytes = Buffer.from(buffer, 0, capacity);
      bytes.set(this.view());
      this.#buffer.resize(0);
      this.#buffer = buffer;
      this.#bytes = bytes;
    }
    this.#start = 0;
  }
}
