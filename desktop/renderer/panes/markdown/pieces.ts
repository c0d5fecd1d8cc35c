const PIECE_LENGTH = 1000;
const MAX_MARKUP_CHARACTERS = 2000;
const MAX_LINES = 2000;
/** A link or footnote definition. It applies to the whole text, so a text that has one cannot be split. */
const DEFINITION = /^[ \t>*+\d.)-]*\[[^\]\n]+\]:/m;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){50}/m;

/**
 * Splits Markdown into pieces that render the same separately as together, so that only the last piece of a streaming
 * message is parsed again. It splits only before a paragraph, heading or fence that is outside any list, quote or
 * fence.
 */
export function splitMarkdown(text: string, length = PIECE_LENGTH): string[] {
  const pieces: string[] = [];
  let [start, at] = [0, 0];
  let fence: { marks: string; indent: string } | undefined;
  let followsBlank = false;
  for (const line of text.split("\n")) {
    const [, indent = "", marks, rest] = /^( {0,3})(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    if (fence) {
      // If the indented fence is in a list, this less indented line ends both. We cannot tell whether it is, so stop
      // splitting here.
      if (line.trim() && !line.startsWith(fence.indent)) break;
      if (marks?.startsWith(fence.marks) && !rest?.trim()) fence = undefined;
    } else {
      if (DEFINITION.test(line)) break;
      if (followsBlank && at - start >= length && /^(?:[\p{L}#`]|\*\*\S)/u.test(line)) {
        pieces.push(text.slice(start, at));
        start = at;
      }
      fence = marks ? { marks, indent } : undefined;
    }
    followsBlank = line.trim() === "";
    at += line.length + 1;
  }
  if (DEFINITION.test(text.slice(at))) return [text];
  return [...pieces, text.slice(start)];
}

/**
 * Parse time is quadratic in a paragraph's markup characters and in a quote's lines, and deep nesting overflows the
 * stack.
 */
export function isTooCostlyToParse(piece: string): boolean {
  const cost = piece.split(/\n\r?\n/).reduce((sum, block) => sum + (block.match(/[*_~[\]|]/g)?.length ?? 0) ** 2, 0);
  return cost > MAX_MARKUP_CHARACTERS ** 2 || piece.split("\n").length > MAX_LINES || TOO_DEEP.test(piece);
}
