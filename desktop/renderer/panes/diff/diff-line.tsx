import "./diff.css";
import type { Language } from "@codemirror/language";
import { escapeBidiControls } from "../common/escape-bidi-controls.ts";
import { highlightLines, languageOfFile, type Token, useLanguage } from "../syntax/highlight.ts";
import { Tokens } from "../syntax/tokens.tsx";

/** A hunk in Git's format: each line starts with a space, `+`, `-` or a backslash. */
export interface HunkLines {
  readonly oldStart: number;
  readonly newStart: number;
  readonly lines: readonly string[];
}

interface Line {
  readonly sign: string;
  readonly oldNumber?: number;
  readonly newNumber?: number;
  readonly tokens: readonly Token[];
}

const KINDS: Partial<Record<string, string>> = { "+": "added", "-": "removed", "\\": "note" };
const highlightedHunks = new WeakMap<HunkLines, { language: Language | undefined; lines: readonly Line[] }>();

export function DiffLine({ path, hunk, index }: { path: string; hunk: HunkLines; index: number }) {
  const line = linesOf(hunk, useLanguage(languageOfFile(path))?.language)[index];
  return (
    line && (
      <div className="diff-line" data-kind={KINDS[line.sign]}>
        <span aria-hidden>{line.oldNumber}</span>
        <span aria-hidden>{line.newNumber}</span>
        <span>{line.sign}</span>
        <code>
          <Tokens tokens={line.tokens} />
        </code>
      </div>
    )
  );
}

export function DiffCounts({ hunks }: { hunks: readonly HunkLines[] }) {
  const count = (sign: string) =>
    hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(sign)).length, 0);
  const [added, removed] = [count("+"), count("-")];
  return (
    <span className="diff-counts">
      {added > 0 && <span data-tone="success">+{added}</span>}
      {removed > 0 && <span data-tone="danger">−{removed}</span>}
    </span>
  );
}

/** Highlights the old and the new side separately, because their interleaved lines are not valid code. */
function linesOf(hunk: HunkLines, language: Language | undefined): readonly Line[] {
  const cached = highlightedHunks.get(hunk);
  if (cached && cached.language === language) return cached.lines;
  const side = (sign: string) =>
    highlightLines(
      hunk.lines
        .filter((line) => line.startsWith(" ") || line.startsWith(sign))
        .map((line) => escapeBidiControls(line.slice(1))),
      language,
    );
  const [oldSide, newSide] = [side("-"), side("+")];
  let [oldIndex, newIndex] = [0, 0];
  const lines = hunk.lines.map((text): Line => {
    const sign = text.charAt(0);
    if (sign === "\\") return { sign, tokens: [{ text: text.slice(2) }] };
    const oldPart = sign !== "+" && { oldNumber: hunk.oldStart + oldIndex, tokens: oldSide[oldIndex++] ?? [] };
    const newPart = sign !== "-" && { newNumber: hunk.newStart + newIndex, tokens: newSide[newIndex++] ?? [] };
    return { sign, tokens: [], ...oldPart, ...newPart };
  });
  highlightedHunks.set(hunk, { language, lines });
  return lines;
}
