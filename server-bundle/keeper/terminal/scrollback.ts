import { SCROLLBACK_LINES } from "#protocol/limits.ts";
import { inflateParts } from "../../host/deflate-part.ts";
import { ByteQueue } from "../byte-queue.ts";

const MAX_PACKED_BYTES = 2 * 2 ** 20;
/** Bounds what a viewer has to draw, and what `term read` has to expand. */
const MAX_TEXT_BYTES = 16 * 2 ** 20;

interface Block {
  readonly packedBytes: number;
  readonly textBytes: number;
  readonly rows: number;
}

/** A terminal's older rows, as compressed text with its styles and links. A snapshot sends the blocks as they are. */
export class Scrollback {
  /** Whether rows older than these have been dropped. */
  isIncomplete = false;
  readonly #blocks: Block[] = [];
  readonly #packed = new ByteQueue();
  #rows = 0;
  #textBytes = 0;

  get memoryBytes(): number {
    return this.#packed.memoryBytes;
  }

  /** Deflate parts, valid until the scrollback next changes. */
  get packed(): Uint8Array {
    return this.#packed.view();
  }

  add(packed: Uint8Array, { rows, textBytes }: Omit<Block, "packedBytes">): void {
    this.#blocks.push({ packedBytes: this.#packed.push(packed), rows, textBytes });
    this.#rows += rows;
    this.#textBytes += textBytes;
    while (this.#isOverLimit()) this.#dropOldest();
  }

  /** The text of as many of the newest blocks as it takes to hold `lines` whole lines. */
  newestText(lines: number): string {
    let text = "";
    let until = this.#packed.length;
    for (let index = this.#blocks.length - 1, found = 0; index >= 0 && found <= lines; index--) {
      const from = until - (this.#blocks[index]?.packedBytes ?? 0);
      const block = inflateParts(this.#packed.view(from, until)).toString();
      found += block.split("\n").length - 1;
      text = block + text;
      until = from;
    }
    return text;
  }

  dropOlderHalf(): void {
    for (let count = Math.ceil(this.#blocks.length / 2); count > 0; count--) this.#dropOldest();
    this.shrink();
  }

  shrink(): void {
    this.#packed.shrink();
  }

  clear(): void {
    while (this.#blocks.length > 0) this.#dropOldest();
    this.isIncomplete = false;
    this.shrink();
  }

  #isOverLimit(): boolean {
    const hasSpareBlock = this.#rows - (this.#blocks[0]?.rows ?? 0) >= SCROLLBACK_LINES;
    return hasSpareBlock || this.#packed.length > MAX_PACKED_BYTES || this.#textBytes > MAX_TEXT_BYTES;
  }

  #dropOldest(): void {
    const { packedBytes = 0, rows = 0, textBytes = 0 } = this.#blocks.shift() ?? {};
    this.#packed.drop(packedBytes);
    this.#rows -= rows;
    this.#textBytes -= textBytes;
    this.isIncomplete = true;
  }
}
