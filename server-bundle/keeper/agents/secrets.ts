const BLANK = "[secret]";
/** Anything shorter would blank out ordinary words. */
const MIN_SECRET_LENGTH = 8;

/** Keeps keys out of the timeline, which every device may read. */
export class Secrets {
  readonly #values: string[];

  constructor(values: readonly string[]) {
    this.#values = values.filter((value) => value.length >= MIN_SECRET_LENGTH).toSorted((a, b) => b.length - a.length);
  }

  blank(text: string): string {
    return this.#values.reduce((blanked, value) => blanked.replaceAll(value, BLANK), text);
  }

  /** Blanks every string in a value, with what a limit has left of a secret: at an end, or beside an ellipsis. */
  blankAll<Value>(value: Value): Value {
    if (this.#values.length === 0) return value;
    return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
      typeof part === "string" ? this.blank(part).replaceAll(/[^…]+/g, (piece) => this.#blankEnds(piece)) : part,
    ) as Value;
  }

  /** How much of the end of a streamed text could be the start of a secret. */
  openEnd(text: string): number {
    let longest = 0;
    for (const value of this.#values) {
      for (let length = Math.min(value.length - 1, text.length); length > longest; length--) {
        if (text.at(-length) === value[0] && value.startsWith(text.slice(-length))) longest = length;
      }
    }
    return longest;
  }

  #blankEnds(text: string): string {
    const end = this.openEnd(text);
    const kept = end < MIN_SECRET_LENGTH ? text : text.slice(0, -end) + BLANK;
    for (const value of this.#values) {
      for (let cut = 1; cut <= value.length - MIN_SECRET_LENGTH; cut++) {
        if (kept[0] === value[cut] && kept.startsWith(value.slice(cut))) return BLANK + kept.slice(value.length - cut);
      }
    }
    return kept;
  }
}
