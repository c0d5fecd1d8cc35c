const REDACTED = "[secret]";
/** Redacting shorter values would also hit ordinary words. */
const MIN_SECRET_LENGTH = 8;

/** Keeps keys out of the timeline, which every device may read. */
export class Secrets {
  readonly #values: string[];

  constructor(values: readonly string[]) {
    this.#values = values.filter((value) => value.length >= MIN_SECRET_LENGTH).toSorted((a, b) => b.length - a.length);
  }

  redact(text: string): string {
    return this.#values.reduce((redacted, value) => redacted.replaceAll(value, REDACTED), text);
  }

  /**
   * Redacts every string in a value. That includes a secret that truncation has cut, at either end of a string or
   * beside an ellipsis.
   */
  redactAll<Value>(value: Value): Value {
    if (this.#values.length === 0) return value;
    return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
      typeof part === "string" ? this.redact(part).replaceAll(/[^…]+/g, (piece) => this.#redactEnds(piece)) : part,
    ) as Value;
  }

  /** How much of the end of a streamed text could be the start of a secret. */
  secretPrefixLength(text: string): number {
    let longest = 0;
    for (const value of this.#values) {
      for (let length = Math.min(value.length - 1, text.length); length > longest; length--) {
        if (text.at(-length) === value[0] && value.startsWith(text.slice(-length))) longest = length;
      }
    }
    return longest;
  }

  #redactEnds(text: string): string {
    const end = this.secretPrefixLength(text);
    const kept = end < MIN_SECRET_LENGTH ? text : text.slice(0, -end) + REDACTED;
    for (const value of this.#values) {
      for (let cut = 1; cut <= value.length - MIN_SECRET_LENGTH; cut++) {
        if (kept[0] === value[cut] && kept.startsWith(value.slice(cut)))
          return REDACTED + kept.slice(value.length - cut);
      }
    }
    return kept;
  }
}
