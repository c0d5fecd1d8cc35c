import "./syntax.css";
import { type Language, LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import { useEffect, useState } from "react";
import { reportError } from "../../ui/toast.tsx";
import { nameOf } from "../common/paths.ts";

/**
 * Outside the editor, code is parsed synchronously. Longer code is not highlighted, so that the page stays responsive.
 */
const MAX_HIGHLIGHTED_LENGTH = 20_000;

export interface Token {
  readonly text: string;
  readonly className?: string;
}

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.self], class: "syntax-keyword" },
  { tag: [tags.string, tags.regexp, tags.inserted, tags.monospace], class: "syntax-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape], class: "syntax-constant" },
  { tag: [tags.comment, tags.meta, tags.quote], class: "syntax-comment" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.link], class: "syntax-function" },
  { tag: [tags.typeName, tags.className, tags.namespace], class: "syntax-type" },
  { tag: [tags.propertyName, tags.tagName, tags.deleted], class: "syntax-property" },
  { tag: [tags.heading, tags.strong], class: "syntax-strong" },
  { tag: tags.emphasis, class: "syntax-emphasis" },
]);

export function languageOfFile(path: string): LanguageDescription | null {
  return LanguageDescription.matchFilename(languages, nameOf(path));
}

/** Finds a language by the label of a Markdown code fence, which may be a name or a file extension. */
export function languageNamed(name: string): LanguageDescription | null {
  return LanguageDescription.matchLanguageName(languages, name, false) ?? languageOfFile(`file.${name}`);
}

/** Undefined until the language's code has loaded. */
export function useLanguage(description: LanguageDescription | null): LanguageDescription["support"] {
  const [, setLoaded] = useState<unknown>();
  const support = description?.support;
  useEffect(() => {
    if (!support) description?.load().then(setLoaded, reportError);
  }, [description, support]);
  return support;
}

/** Returns the tokens of each line. */
export function highlightLines(lines: readonly string[], language: Language | undefined): Token[][] {
  const code = lines.join("\n");
  if (!language || code.length > MAX_HIGHLIGHTED_LENGTH) return lines.map((text) => [{ text }]);
  const result: Token[][] = [[]];
  const addToken = (text: string, className: string) => result.at(-1)?.push({ text, className });
  highlightCode(code, language.parser.parse(code), highlighter, addToken, () => result.push([]));
  return result;
}
