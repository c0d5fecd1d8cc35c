const MATCH_IN_NAME = 8;
const START_OF_WORD = 8;
const NEXT_TO_PREVIOUS = 10;
const WHOLE_NAME = 30;

/** The words of a query. Each must match by itself. */
export function queryTerms(query: string): string[] {
  return fold(query)
    .replaceAll("\\", "/")
    .split(/\s+/)
    .filter(Boolean)
    .map((term) => term.replace(/^\.\/(?=.)/, ""));
}

/** The form in which paths and queries are compared. */
export function fold(text: string): string {
  return text.normalize().toLowerCase();
}

/**
 * How well a path matches, or negative infinity if it does not. Characters count for more side by side, at the start
 * of a word, and in the file's own name. Shorter paths win ties. `positions` is filled with where they matched.
 */
export function scorePath(path: string, folded: string, terms: readonly string[], positions?: number[]): number {
  let score = -path.length / 100;
  for (const term of terms) {
    if (!holdsInOrder(folded, term, 0)) return Number.NEGATIVE_INFINITY;
    score += scoreTerm(path, folded, term, positions);
  }
  return score;
}

function scoreTerm(path: string, folded: string, term: string, positions?: number[]): number {
  const name = folded.lastIndexOf("/") + 1;
  let from = folded.indexOf(term, name);
  if (from < 0) from = folded.lastIndexOf(term);
  if (from < 0) from = holdsInOrder(folded, term, name) ? name : latestStart(folded, term);
  let score = 0;
  let previous = from - 1;
  for (let index = 0; index < term.length; index++) {
    const at = folded.indexOf(term.charAt(index), previous + 1);
    if (at >= name) score += MATCH_IN_NAME;
    if (index > 0 && at === previous + 1) score += NEXT_TO_PREVIOUS;
    else if (startsWord(path, at)) score += START_OF_WORD;
    positions?.push(at);
    previous = at;
  }
  const endsName = previous === folded.length - 1 || folded[previous + 1] === ".";
  return endsName && folded.startsWith(term, name) ? score + WHOLE_NAME : score;
}

function holdsInOrder(text: string, term: string, from: number): boolean {
  let at = from - 1;
  for (let index = 0; index < term.length; index++) {
    at = text.indexOf(term.charAt(index), at + 1);
    if (at < 0) return false;
  }
  return true;
}

/** The last place from which the whole term still fits, which keeps a match near the file's name. */
function latestStart(text: string, term: string): number {
  let at = text.length;
  for (let index = term.length - 1; index >= 0; index--) at = text.lastIndexOf(term.charAt(index), at - 1);
  return at;
}

function startsWord(path: string, at: number): boolean {
  const [before, here] = [path.charAt(at - 1), path.charAt(at)];
  return at === 0 || "/._- ".includes(before) || (before >= "a" && before <= "z" && here >= "A" && here <= "Z");
}
