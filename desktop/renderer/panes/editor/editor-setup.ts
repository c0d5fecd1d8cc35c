import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, foldGutter, foldKeymap, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { type ChangeSpec, EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  rectangularSelection,
} from "@codemirror/view";
import { highlighter } from "../syntax/highlight.ts";
import { conflictMarkers } from "./conflict-markers.ts";

/**
 * In a file with mixed line endings, the End key puts the cursor after a line's `\r`. This filter moves text typed
 * there to before the `\r`, so that it does not split the `\r\n`.
 */
const keepCrlfTogether = EditorState.transactionFilter.of((transaction) => {
  if (!transaction.isUserEvent("input")) return transaction;
  const changes: ChangeSpec[] = [];
  transaction.changes.iterChanges((from, to, start, end, inserted) => {
    const splitsLineEnd = from === to && from > 0 && transaction.startState.sliceDoc(from - 1, from + 1) === "\r\n";
    if (splitsLineEnd && inserted.line(1).length > 0)
      changes.push({ from: start - 1, to: start }, { from: end, insert: "\r" });
  });
  return [transaction, { changes, sequential: true }];
});

export const commonSetup: Extension = [
  // Split only on `\n`, so that a file with mixed line endings keeps each `\r` in its text. Pasted text is normalized,
  // so that it gets the file's line endings.
  EditorState.lineSeparator.of("\n"),
  EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
  keepCrlfTogether,
  EditorState.allowMultipleSelections.of(true),
  EditorState.phrases.of({
    next: "Next",
    previous: "Previous",
    all: "All",
    "match case": "Match case",
    regexp: "Regex",
    "by word": "Whole word",
    replace: "Replace",
    "replace all": "Replace all",
    go: "Go",
  }),
  history(),
  drawSelection(),
  highlightSpecialChars(),
  search({ top: true }),
  syntaxHighlighting(highlighter),
  keymap.of([
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...searchKeymap,
    ...historyKeymap,
    ...foldKeymap,
    indentWithTab,
  ]),
];

export const codeSetup: Extension = [
  lineNumbers(),
  foldGutter(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSelectionMatches(),
  rectangularSelection(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  conflictMarkers,
];

export const proseSetup: Extension = EditorView.lineWrapping;
