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
const fromOutside = Annotation.define<boolean>();
const options = new Compartment();
const comparison = new Compartment();

export interface EditorHandle {
  focus(): void;
  goTo(position: Position): void;
}

interface CodeEditorProps {
  ref: Ref<EditorHandle>;
  label: string;
  /** Decides the language. */
  path: string;
  text: string;
  onChange: (text: string) => void;
  readOnly: boolean;
  /** Set for notes, which get no line numbers. It is shown while there is no text. */
  invitation?: string;
  /** The host's text, whose differences are then shown in place. */
  compareWith: string | undefined;
}

export function CodeEditor({ ref, label, path, text, onChange, readOnly, invitation, compareWith }: CodeEditorProps) {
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
        invitation === undefined ? codeSetup : [proseSetup, placeholder(invitation)],
        indentUnit.of(/^(\t| {2}(?: {2})?)[^\s*]/m.exec(shown.current)?.[1] ?? "  "),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (!docChanged || transactions.some((transaction) => transaction.annotation(fromOutside))) return;
          shown.current = state.doc.toString();
          report(shown.current);
        }),
        options.of([]),
        comparison.of([]),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, invitation]);

  useLayoutEffect(() => {
    if (text === shown.current) return;
    // Replacing only what differs keeps the cursor and the scroll position where they were.
    const changes = diff(shown.current, text, DIFF_LIMITS).map(({ fromA, toA, fromB, toB }) => ({
      from: fromA,
      to: toA,
      insert: text.slice(fromB, toB),
    }));
    shown.current = text;
    view.current?.dispatch({ changes, annotations: fromOutside.of(true) });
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

  return <div ref={parent} className="code-editor fill" data-prose={invitation !== undefined} />;
}

function differencesFrom(theirs: string): Extension {
  return unifiedMergeView({
    original: Text.of(theirs.split("\n")),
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
