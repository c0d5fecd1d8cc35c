// Kinds of output whose effect the keeper can tell without an emulator.

/** Anything that reaches beyond the cursor's own line, or changes more than the style. */
const NOT_PLAIN = /[\x00-\x06\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*[mKG]|\(B)/;
/** What shells put around a prompt: bracketed paste, small cursor moves, the title, the folder and prompt marks. */
const PROMPT_SEQUENCES = /\x1b\[(?:\?2004[hl]|\d{0,3}[CD]|0?J)|\x1b\](?:[0-27]|133);[^\x00-\x1f]*(?:\x07|\x1b\\)/g;
const STYLES = /\x1b\[[\d;:]*m/g;
const STYLE_RESETS = ["\x1b[m", "\x1b[0m", "\x1b[0;"];

/** Lines of text and their styles. Enough later lines push plain output out of the scrollback without a trace. */
export function isPlain(text: string): boolean {
  return !NOT_PLAIN.test(text);
}

/** Output that only draws, so that showing it to a viewer a second time rings no bell and sets no clipboard. */
export function isSafeToReplay(text: string): boolean {
  const rest = text.replace(PROMPT_SEQUENCES, "");
  return isPlain(rest) && !rest.includes("\x07");
}

/** The sequences in plain output that still decide the style after it. */
export function remainingStyles(text: string): string {
  if (!text.includes("\x1b")) return "";
  const lastReset = Math.max(0, ...STYLE_RESETS.map((reset) => text.lastIndexOf(reset)));
  const styles = text.slice(lastReset).match(STYLES) ?? [];
  // Of equal sequences only the last has an effect.
  return [...new Set(styles.reverse())].reverse().join("");
}

/** The text of any output, with no sequences and no control characters but for tabs and line ends. */
export function withoutSequences(text: string): string {
  return text.replace(/\x1b(?:\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\x07\x1b]*|[ -/]*[0-~]?)|[^\P{Cc}\t\r\n]/gu, "");
}
