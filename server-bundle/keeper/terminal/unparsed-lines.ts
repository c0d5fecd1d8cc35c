/** Anything that reaches beyond the cursor's own line, or changes more than the style. */
const NOT_PLAIN = /[\x00-\x06\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*[mKG]|\(B)/;
const STYLES = /\x1b\[[\d;:]*m/g;
const CHUNK_CHARACTERS = 4096;
const MAX_CHARACTERS = 4 * 1024 * 1024;

interface Chunk {
  text: string;
  lines: number;
}

export const isPlain = (text: string): boolean => !NOT_PLAIN.test(text);

/**
 * Plain lines that the emulator has not been given yet. It is slower than a PTY, and most of a flood scrolls out of
 * its history unseen. Once enough lines follow a chunk to push it all the way out, only its styles still matter.
 */
export class UnparsedLines {
  readonly #parse: (text: string) => void;
  readonly #chunks: Chunk[] = [];
  #lines = 0;
  #characters = 0;

  constructor(parse: (text: string) => void) {
    this.#parse = parse;
  }

  get isEmpty(): boolean {
    return this.#chunks.length === 0;
  }

  /** `depth` is how many lines push out everything before them, wherever the cursor was. */
  push(text: string, depth: number): void {
    let lines = 0;
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) {
      if (text.charCodeAt(at - 1) === 13) lines++;
    }
    const last = this.#chunks.at(-1);
    if (last && last.text.length < CHUNK_CHARACTERS) {
      last.text += text;
      last.lines += lines;
    } else this.#chunks.push({ text, lines });
    this.#lines += lines;
    this.#characters += text.length;

    for (let [first] = this.#chunks; first; [first] = this.#chunks) {
      const isBuried = this.#lines - first.lines > depth;
      if (!isBuried && this.#characters <= MAX_CHARACTERS) return;
      this.#chunks.shift();
      this.#lines -= first.lines;
      this.#characters -= first.text.length;
      this.#parse(isBuried ? stylesOf(first.text) : first.text);
    }
  }

  flush(): void {
    for (const { text } of this.#chunks.splice(0)) this.#parse(text);
    this.#lines = this.#characters = 0;
  }

  /** The last lines, if there are that many. */
  tail(count: number): string[] | undefined {
    if (this.#lines < count) return undefined;
    let from = this.#chunks.length;
    for (let lines = 0; lines < count; ) lines += this.#chunks[--from]?.lines ?? count;
    const text = this.#chunks.slice(from).map((chunk) => chunk.text);
    return text.join("").split("\n").slice(-count);
  }
}

function stylesOf(text: string): string {
  if (!text.includes("\x1b")) return "";
  const lastReset = Math.max(0, text.lastIndexOf("\x1b[0m"));
  return text.slice(lastReset).match(STYLES)?.join("") ?? "";
}
