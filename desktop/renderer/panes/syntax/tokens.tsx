import type { Token } from "./highlight.ts";

export function Tokens({ tokens }: { tokens: readonly Token[] }) {
  return tokens.map(({ text, className }, index) =>
    className ? (
      <span key={index} className={className}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
