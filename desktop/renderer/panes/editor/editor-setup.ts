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

/** In a file of mixed line ends, End goes past a line's `\r`. What is typed there would be left between it and the `\n`. */
const typingBeforeReturn = EditorState.transactionFilter.of((transaction) => {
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
  // A file of mixed line ends has its `\r` in the text, and must keep them. Pasted text gets the file's line ends.
  EditorState.lineSeparator.of("\n"),
  EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
  typingBeforeReturn,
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
