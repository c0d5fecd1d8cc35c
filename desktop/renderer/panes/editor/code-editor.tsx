import "./editor.css";
import { indentUnit } from "@codemirror/language";
import { diff, unifiedMergeView } from "@codemirror/merge";
import { Annotation, Compartment, EditorState, type Extension, Text } from "@codemirror/state";
import { EditorView, placeholder } from "@codemirror/view";
import { type Ref, useEffectEvent, useImperativeHandle, useLayoutEffect, useMemo, useRef } from "react";
import { useIsDark } from "../../settings/preferences.ts";
import { languageOfFile, useLanguage } from "../syntax/highlight.ts";
import { codeSetup, commonSetup, proseSetup } from "./editor-setup.ts";
import type { Position } from "./open-file.ts";

const DIFF_LIMITS = { scanLimit: 5000, timeout: 100 };
const externalChange = Annotation.define<boolean>();
const options = new Compartment();
const comparison = new Compartment();

export interface EditorHandle {
  focus(): void;
  goTo(position: Position): void;
}

interface CodeEditorProps {
  ref: Ref<EditorHandle>;
  label: string;
  /** Selects the language for syntax highlighting. */
  path: string;
  text: string;
  onChange: (text: string) => void;
  readOnly: boolean;
  /** Shown while the editor is empty. Setting it also switches the editor to prose mode, which has no line numbers. */
  prosePlaceholder?: string;
  /** The host's version of the text. When set, the editor shows the differences from it inline. */
  compareWith: string | undefined;
}

export function CodeEditor({
  ref,
  label,
  path,
  text,
  onChange,
  readOnly,
  prosePlaceholder,
  compareWith,
}: CodeEditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const shown = useRef(text);
  const report = useEffectEvent(onChange);
  const language = useLanguage(useMemo(() => languageOfFile(path), [path]));
  const isDark = useIsDark();

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: shown.current,
      extensions: [
        commonSetup,
        prosePlaceholder === undefined ? codeSetup : [proseSetup, placeholder(prosePlaceholder)],
        indentUnit.of(/^(\t| {2}(?: {2})?)[^\s*]/m.exec(shown.current)?.[1] ?? "  "),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (!docChanged || transactions.some((transaction) => transaction.annotation(externalChange))) return;
          shown.current = state.doc.toString();
          report(shown.current);
        }),
        options.of([]),
        comparison.of([]),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, prosePlaceholder]);

  useLayoutEffect(() => {
    if (text === shown.current) return;
    // Replacing only what differs keeps the cursor and the scroll position where they were.
    const changes = diff(shown.current, text, DIFF_LIMITS).map(({ fromA, toA, fromB, toB }) => ({
      from: fromA,
      to: toA,
      insert: text.slice(fromB, toB),
    }));
    shown.current = text;
    view.current?.dispatch({ changes, annotations: externalChange.of(true) });
  }, [text]);

  useLayoutEffect(() => {
    const wraps = language?.language.name === "markdown" ? EditorView.lineWrapping : [];
    const chosen = [language ?? [], wraps, EditorState.readOnly.of(readOnly), EditorView.darkTheme.of(isDark)];
    view.current?.dispatch({ effects: options.reconfigure(chosen) });
  }, [language, readOnly, isDark]);

  useLayoutEffect(() => {
    if (compareWith === undefined) return;
    view.current?.dispatch({
      effects: comparison.reconfigure([differencesFrom(compareWith), EditorView.lineWrapping]),
    });
    return () => view.current?.dispatch({ effects: comparison.reconfigure([]) });
  }, [compareWith]);

  useImperativeHandle(ref, () => ({
    focus: () => view.current?.focus(),
    goTo({ line, column = 0, length = 0 }) {
      if (!view.current) return;
      const { doc } = view.current.state;
      const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
      const anchor = Math.min(from + column, to);
      view.current.dispatch({
        selection: { anchor, head: Math.min(anchor + length, to) },
        effects: EditorView.scrollIntoView(anchor, { y: "center" }),
      });
    },
  }));

  return <div ref={parent} className="code-editor fill" data-prose={prosePlaceholder !== undefined} />;
}

function differencesFrom(hostText: string): Extension {
  return unifiedMergeView({
    original: Text.of(hostText.split("\n")),
    diffConfig: DIFF_LIMITS,
    gutter: false,
    collapseUnchanged: { margin: 3, minSize: 8 },
    mergeControls(type, action) {
      const button = document.createElement("button");
      button.className = "button plain compact";
      button.textContent = type === "accept" ? "Keep mine" : "Use the host's";
      button.onclick = action;
      return button;
    },
  });
}
