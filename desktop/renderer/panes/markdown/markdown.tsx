import "./markdown.css";
import { Copy } from "lucide-react";
import { memo, useEffect, useMemo, useState } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { IconButton } from "../../ui/button.tsx";
import { copyText } from "../../ui/toast.tsx";
import { highlightLines, languageNamed, useLanguage } from "../syntax/highlight.ts";
import { Tokens } from "../syntax/tokens.tsx";
import { Image, Link } from "./links.tsx";
import { isTooCostlyToParse, splitMarkdown } from "./pieces.ts";

/** Longer text is shown as plain text, because it may not be splittable and parsing it at once would block the page. */
const MAX_MARKDOWN_LENGTH = 100_000;
/** A long text is parsed a few pieces per animation frame. Pieces that are not parsed yet are shown as plain text. */
const INITIAL_PIECES = 5;
const PIECES_PER_FRAME = 3;
const PLUGINS = [remarkGfm];

/**
 * Renders untrusted Markdown: HTML is shown as text, nothing is fetched from the web, and only http(s) links and
 * workspace files can be opened.
 */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const pieces = useMemo(() => (text.length > MAX_MARKDOWN_LENGTH ? [] : splitMarkdown(text)), [text]);
  const [parseLimit, setParseLimit] = useState(INITIAL_PIECES);
  // Keep the limit above the number of pieces, so that the next piece of a streaming text never flashes as plain text.
  const hasMoreToParse = parseLimit <= pieces.length;
  useEffect(() => {
    if (!hasMoreToParse) return;
    const frame = requestAnimationFrame(() => setParseLimit(parseLimit + PIECES_PER_FRAME));
    return () => cancelAnimationFrame(frame);
  }, [hasMoreToParse, parseLimit]);
  if (pieces.length === 0) return <div className="markdown unparsed">{text}</div>;
  return (
    <div className="markdown">
      {pieces.map((piece, index) => (
        <Piece key={index} text={piece} isDeferred={index >= parseLimit} />
      ))}
    </div>
  );
});

const Piece = memo(function Piece({ text, isDeferred }: { text: string; isDeferred: boolean }) {
  if (isDeferred || isTooCostlyToParse(text)) return <p className="unparsed">{text}</p>;
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={keepUrl}>
      {text}
    </ReactMarkdown>
  );
});

/**
 * `Link` and `Image` check each URL themselves. The library's default check would drop `cart.ts:12` as an unknown
 * scheme.
 */
const keepUrl = (address: string) => address;

const COMPONENTS: Components = {
  a: Link,
  img: Image,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  pre({ node }) {
    const code = node?.children.find((child) => child.type === "element");
    const text = code?.children.find((child) => child.type === "text")?.value ?? "";
    const language = /language-([^,]+)/.exec(String(code?.properties.className))?.[1] ?? "";
    return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
  },
};

function CodeBlock({ code, language }: { code: string; language: string }) {
  const support = useLanguage(languageNamed(language));
  const lines = useMemo(() => highlightLines(code.split("\n"), support?.language), [code, support]);
  return (
    <div className="code-block">
      <pre>
        <Tokens tokens={lines.flatMap((tokens, index) => (index ? [{ text: "\n" }, ...tokens] : tokens))} />
      </pre>
      <IconButton icon={Copy} label="Copy code" onClick={() => copyText(code)} />
    </div>
  );
}
