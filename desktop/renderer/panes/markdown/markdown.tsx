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
import { isTooTangled, piecesOf } from "./pieces.ts";

/** Longer text is shown as it is, since it may have to be parsed in one go. */
const MAX_MARKDOWN_LENGTH = 100_000;
/** The rest of a long text is plain until its turn comes, a step in each frame. */
const PIECES_AT_FIRST = 5;
const PIECES_A_STEP = 3;
const PLUGINS = [remarkGfm];

/** HTML in the text is shown as text, nothing is fetched from the web, and only http(s) links and the workspace's files open. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const pieces = useMemo(() => (text.length > MAX_MARKDOWN_LENGTH ? [] : piecesOf(text)), [text]);
  const [parsed, setParsed] = useState(PIECES_AT_FIRST);
  // It keeps ahead, so that the next piece of a growing text is never seen plain.
  const isBehind = parsed <= pieces.length;
  useEffect(() => {
    if (!isBehind) return;
    const frame = requestAnimationFrame(() => setParsed(parsed + PIECES_A_STEP));
    return () => cancelAnimationFrame(frame);
  }, [isBehind, parsed]);
  if (pieces.length === 0) return <div className="markdown unparsed">{text}</div>;
  return (
    <div className="markdown">
      {pieces.map((piece, index) => (
        <Piece key={index} text={piece} waits={index >= parsed} />
      ))}
    </div>
  );
});

const Piece = memo(function Piece({ text, waits }: { text: string; waits: boolean }) {
  if (waits || isTooTangled(text)) return <p className="unparsed">{text}</p>;
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={asWritten}>
      {text}
    </ReactMarkdown>
  );
});

/** `Link` and `Image` judge each address. The library would drop `cart.ts:12` as an unknown scheme. */
const asWritten = (address: string) => address;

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
