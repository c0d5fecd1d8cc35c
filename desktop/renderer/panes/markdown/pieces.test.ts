import * as fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { isTooTangled, piecesOf } from "./pieces.ts";

const LINES = [
  ["", "", "", "Text", "**Bold**", "# Title", "---", "`code`", "```a``` b", "> Quote", "> ```", "    code"],
  ["```", "```ts", "````", "~~~", "  ```", "- Item", "- ```", "1. Item", "  More", "| a |", "|---|", "[x]", "[x]: /to"],
].flat();

const html = (children: string) =>
  renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkGfm], children })).replaceAll(">\n<", "><");

test("pieces read the same as the whole", async () => {
  const texts = fc.array(fc.constantFrom(...LINES), { maxLength: 16, size: "max" }).map((lines) => lines.join("\n"));
  await fc.assert(
    fc.property(texts, (text) => {
      expect(piecesOf(text, 1).map(html).join("")).toBe(html(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a growing text keeps its earlier pieces", () => {
  expect(piecesOf("One\n\n```\na\n\nb\n```\n\nTwo", 1)).toEqual(["One\n\n", "```\na\n\nb\n```\n\n", "Two"]);
  expect(piecesOf("One\n\n```\na\n\nb", 1)).toEqual(["One\n\n", "```\na\n\nb"]);
});

test("text that would stall the parser is told from a long, ordinary one", () => {
  for (const unit of ["*a_ ", "*", "[", "> ", "- ", "|a", ">a\nb\n"])
    expect(isTooTangled(`${unit.repeat(3000)}x`)).toBe(true);
  expect(piecesOf("Some **bold** text and a [link](to).\n\n".repeat(2000)).some(isTooTangled)).toBe(false);
  expect(isTooTangled("| a | b_c | d |\n".repeat(300))).toBe(false);
});
