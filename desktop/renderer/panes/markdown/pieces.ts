const PIECE_LENGTH = 1000;
const MAX_MARKS = 2000;
const MAX_LINES = 2000;
/** Of a link or a footnote. It holds for the whole text. */
const DEFINITION = /^[ \t>*+\d.)-]*\[[^\]\n]+\]:/m;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){50}/m;

/**
 * Cuts Markdown into pieces that mean the same apart as together, so that a message that is still growing has only
 * its end parsed again. A cut comes only before a paragraph, heading or fence that is in no list, quote or fence.
 */
export function piecesOf(text: string, length = PIECE_LENGTH): string[] {
  const pieces: string[] = [];
  let [start, at] = [0, 0];
  let fence: { marks: string; indent: string } | undefined;
  let followsBlank = false;
  for (const line of text.split("\n")) {
    const [, indent = "", marks, rest] = /^( {0,3})(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    if (fence) {
      // An indented fence may be in a list, which such a line would end, or may not. Nothing after it is safe to cut.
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

/** Parsing takes time by the square of a paragraph's marks and of a quote's lines, and stack by the depth of nesting. */
export function isTooTangled(piece: string): boolean {
  const cost = piece.split(/\n\r?\n/).reduce((sum, block) => sum + (block.match(/[*_~[\]|]/g)?.length ?? 0) ** 2, 0);
  return cost > MAX_MARKS ** 2 || piece.split("\n").length > MAX_LINES || TOO_DEEP.test(piece);
}
