/** An escape sequence that the end of the text has cut short. */
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[ -/]+|[\]PX^_][^\x07\x18\x1a\x1b]*\x1b?)?$/;
/** A longer one, such as an image, is passed on in pieces. */
const MAX_HELD_CHARACTERS = 64 * 1024;

/** xterm.js carries these out one by one, two billion times if asked, and every terminal would wait for it. */
const LARGE_REPEAT = /(?:\x1b\[|\x9b)(\d{4,})((?:[;:][\d;:]*)?[STLMIZb])/g;
const MAX_REPEAT = 1000;

/** Whatever would make a terminal type a reply. */
const QUERIES = new RegExp(
  [
    // Device attributes, status and cursor position, modes, version, keyboard flags, graphics, window reports.
    /\x1b\[(?:[>=]?\d*c|\??[\d;]*n|\??\d+\$p|>\d*q|\?u|\?\d*m|\?[\d;]*S|(?:1[1345689]|2[01])(?:;\d+)?t)/,
    // Settings and terminfo capabilities.
    /\x1bP[$+]q[^\x1b]*\x1b\\/,
    // Colours and the clipboard.
    /\x1b\](?:[45]|1\d|52);(?:[^\x07\x1b]*;)?\?(?:\x07|\x1b\\)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

export interface FilteredOutput {
  /** Ends between sequences, so a snapshot or a notice can follow it. */
  readonly whole: string;
  /** The same without queries. The keeper's emulator alone answers those, however many are watching, and never twice. */
  readonly forViewers: string;
}

export class OutputFilter {
  #held = "";

  push(chunk: string): FilteredOutput {
    const text = this.#held + chunk;
    if (!text.includes("\x1b") && !text.includes("\x9b")) return { whole: text, forViewers: text };
    // An unfinished sequence holds one more escape at most: the start of its terminator.
    const from = Math.max(0, text.lastIndexOf("\x1b", text.length - 2));
    const unfinished = UNFINISHED.exec(text.slice(from))?.[0] ?? "";
    this.#held = unfinished.length > MAX_HELD_CHARACTERS ? "" : unfinished;
    const whole = text
      .slice(0, text.length - this.#held.length)
      .replace(
        LARGE_REPEAT,
        (_all, count: string, rest: string) => `\x1b[${Math.min(Number(count), MAX_REPEAT)}${rest}`,
      );
    return { whole, forViewers: whole.replace(QUERIES, "") };
  }
}
