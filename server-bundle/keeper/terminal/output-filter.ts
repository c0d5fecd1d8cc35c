/** A terminal carries these out even in the middle of a sequence, and then goes on with the sequence. */
const CONTROLS = String.raw`\x00-\x17\x19\x1c-\x1f\x7f`;
const CSI = String.raw`(?:\x1b[${CONTROLS}]*\[|\x9b)`;
const STRING_START = String.raw`\x1b[\]PX^_]`;

/** An escape sequence that the end of the text has cut short. */
const UNFINISHED = new RegExp(
  String.raw`(?:${CSI}[ -?${CONTROLS}]*|${STRING_START}[^\x07\x18\x1a\x1b\x9c]*\x1b?|\x1b[ -/${CONTROLS}]*)$`,
);
const MAX_HELD_CHARACTERS = 64 * 1024;
const IS_STRING = new RegExp(`^${STRING_START}`);
const STRING_END = /[\x07\x18\x1a\x9c]|(?=\x1b)/;

/**
 * Sequences with a repeat count. Many terminals really repeat them two billion times if asked, and a viewer has no time
 * limit as a parser does.
 */
const REPEAT = new RegExp(String.raw`${CSI}([\d;:${CONTROLS}]{4,})([STLMIZb])`, "g");
const EMBEDDED_CONTROLS = new RegExp(`[${CONTROLS}]`, "g");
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
  /** Ends between sequences. It lacks very long strings, such as images, which a screen does not keep. */
  readonly forScreen: string;
  /** Has no queries. The host alone answers those, however many are watching, and never twice. */
  readonly forViewers: string;
  readonly hasQuery: boolean;
}

export class OutputFilter {
  #held = "";
  #isInLongString = false;

  push(chunk: string): FilteredOutput {
    const longStringEnd = this.#takeLongString(chunk);
    const text = this.#held + chunk.slice(longStringEnd.length);
    if (!text.includes("\x1b") && !text.includes("\x9b")) {
      return { forScreen: text, forViewers: longStringEnd + text, hasQuery: false };
    }
    // An unfinished sequence holds one more escape at most: the start of its terminator.
    const from = Math.max(0, text.lastIndexOf("\x1b", text.length - 2));
    const unfinished = UNFINISHED.exec(text.slice(from))?.[0] ?? "";
    const longStringStart = this.#hold(unfinished);
    const forScreen = text.slice(0, text.length - unfinished.length).replace(REPEAT, limitRepeat);
    const withoutQueries = forScreen.replace(QUERIES, "");
    return {
      forScreen,
      forViewers: longStringEnd + withoutQueries + longStringStart,
      hasQuery: withoutQueries.length < forScreen.length,
    };
  }

  /**
   * Holds back an unfinished sequence. If it is a string that is too long to hold, returns the part to pass on to
   * viewers now.
   */
  #hold(unfinished: string): string {
    const isTooLong = unfinished.length > MAX_HELD_CHARACTERS;
    this.#held = isTooLong ? "" : unfinished;
    if (!isTooLong || !IS_STRING.test(unfinished)) return "";
    this.#isInLongString = !unfinished.endsWith("\x1b");
    if (!this.#isInLongString) this.#held = "\x1b";
    return unfinished.slice(0, unfinished.length - this.#held.length);
  }

  /** Returns the start of the chunk, as far as it belongs to a long string. */
  #takeLongString(chunk: string): string {
    if (!this.#isInLongString) return "";
    const end = STRING_END.exec(chunk);
    this.#isInLongString = !end;
    return end ? chunk.slice(0, end.index + end[0].length) : chunk;
  }
}

function limitRepeat(sequence: string, parameters: string, final: string): string {
  if (!(Number.parseInt(parameters.replace(EMBEDDED_CONTROLS, ""), 10) > MAX_REPEAT)) return sequence;
  return `${sequence.match(EMBEDDED_CONTROLS)?.join("") ?? ""}\x1b[${MAX_REPEAT}${final}`;
}
