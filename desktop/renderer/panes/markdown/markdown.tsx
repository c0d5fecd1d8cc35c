import "./markdown.css";
import { Copy } from "lucide-react";
import { type ComponentType, createContext, memo, type ReactNode, use, useMemo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { IconButton } from "../../ui/button.tsx";
import { openLink } from "../../ui/open-link.ts";
import { copyText } from "../../ui/toast.tsx";
import { highlightLines, languageNamed, useLanguage } from "../syntax/highlight.ts";
import { Tokens } from "../syntax/tokens.tsx";
import { isTooTangled, piecesOf } from "./pieces.ts";

/** Longer text is shown as it is, since it is parsed in one go. */
const MAX_MARKDOWN_LENGTH = 100_000;
const WEB_LINK = /^https?:\/\//i;
const PLUGINS = [remarkGfm];

/** Shows an image whose address is a path. Without one, its description is shown. */
export const LocalImage = createContext<ComponentType<{ source: string; description: string }> | undefined>(undefined);

/** HTML in the text is shown as text, nothing is fetched from the web, and only http(s) links open. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  if (text.length > MAX_MARKDOWN_LENGTH) return <div className="markdown unparsed">{text}</div>;
  return (
    <div className="markdown">
      {piecesOf(text).map((piece, index) => (
        <Piece key={index} text={piece} />
      ))}
    </div>
  );
});

const Piece = memo(function Piece({ text }: { text: string }) {
  if (isTooTangled(text)) return <p className="unparsed">{text}</p>;
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
});

const COMPONENTS: Components = {
  a: ({ href = "", children }) => <Link address={href}>{children}</Link>,
  img: function Image({ src = "", alt = "" }) {
    const Local = use(LocalImage);
    if (Local && src && !WEB_LINK.test(src)) return <Local source={src} description={alt} />;
    return <Link address={src}>{alt || "Image"}</Link>;
  },
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  pre({ node }) {
    const code = node?.children.find((child) => child.type === "element");
    const text = code?.children.find((child) => child.type === "text")?.value ?? "";
    const language = /language-([^,]+)/.exec(String(code?.properties.className))?.[1] ?? "";
    return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
  },
};

function Link({ address, children }: { address: string; children: ReactNode }) {
  if (!WEB_LINK.test(address)) return <span title={address}>{children}</span>;
  return (
    <a
      href={address}
      title={address}
      rel="noopener noreferrer"
      onClick={(event) => {
        event.preventDefault();
        openLink(address);
      }}
    >
      {children}
    </a>
  );
}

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
