const PIECE_LENGTH = 1000;
const MAX_MARKS = 2000;
const MAX_LINES = 2000;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){50}/m;

/**
 * Cuts Markdown into pieces that mean the same apart as together, so that a message that is still growing has only
 * its end parsed again. A cut comes only before a paragraph, heading or fence that is in no list, quote or fence.
 */
export function piecesOf(text: string, length = PIECE_LENGTH): string[] {
  // A definition of a link or a footnote holds for the whole text.
  if (text.includes("]:")) return [text];
  const pieces: string[] = [];
  let [start, at] = [0, 0];
  let fence: string | undefined;
  let followsBlank = false;
  for (const line of text.split("\n")) {
    const [, indent, marks, rest] = /^( {0,3})(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    if (fence) {
      if (marks?.startsWith(fence) && !rest?.trim()) fence = undefined;
    } else {
      if (followsBlank && at - start >= length && /^(?:[\p{L}#`]|\*\*\S)/u.test(line)) {
        pieces.push(text.slice(start, at));
        start = at;
      }
      // An indented fence may be in a list, which can end it unseen. Nothing after it is safe to cut.
      if (marks && indent) break;
      fence = marks;
    }
    followsBlank = line.trim() === "";
    at += line.length + 1;
  }
  return [...pieces, text.slice(start)];
}

/** Parsing takes time by the square of a paragraph's marks and of a quote's lines, and stack by the depth of nesting. */
export function isTooTangled(piece: string): boolean {
  const cost = piece.split(/\n\r?\n/).reduce((sum, block) => sum + (block.match(/[*_~[\]|]/g)?.length ?? 0) ** 2, 0);
  return cost > MAX_MARKS ** 2 || piece.split("\n").length > MAX_LINES || TOO_DEEP.test(piece);
}
