import * as fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { isTooCostlyToParse, splitMarkdown } from "./pieces.ts";

const LINES = [
  ["", "", "", "Text", "**Bold**", "# Title", "---", "`code`", "```a``` b", "> Quote", "> ```", "    code"],
  ["```", "```ts", "````", "~~~", "  ```", "- Item", "- ```", "1. Item", "  More", "| a |", "|---|", "[x]", "[x]: /to"],
  ["  ```", " ```", "   ```", "    ```", "  ~~~", "1. ```", "  [x]: /to", "- [x]: /to", "a[x]: b"],
].flat();

const html = (children: string) =>
  renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkGfm], children }))
    // An unclosed fence in a list absorbs the blank lines at the end of a piece, so ignore those.
    .replaceAll(/\n+<\/code>/g, "</code>")
    .replaceAll(">\n<", "><");

test("pieces read the same as the whole", async () => {
  const texts = fc.array(fc.constantFrom(...LINES), { maxLength: 16, size: "max" }).map((lines) => lines.join("\n"));
  await fc.assert(
    fc.property(texts, (text) => {
      expect(splitMarkdown(text, 1).map(html).join("")).toBe(html(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a growing text keeps its earlier pieces", () => {
  expect(splitMarkdown("One\n\n```\na\n\nb\n```\n\nTwo", 1)).toEqual(["One\n\n", "```\na\n\nb\n```\n\n", "Two"]);
  expect(splitMarkdown("One\n\n```\na\n\nb", 1)).toEqual(["One\n\n", "```\na\n\nb"]);
});

test("code in a list, or that looks like a definition, does not keep a text in one piece", () => {
  const parts = ["Run:\n\n1. This\n\n   ```\n   a\n   ```\n\n", "```ts\n  [key: string]: 1\n```\n\n", "See a[0]: it"];
  expect(splitMarkdown(parts.join(""), 1)).toEqual(parts);
});

test("text that would stall the parser is told from a long, ordinary one", () => {
  for (const unit of ["*a_ ", "*", "[", "> ", "- ", "|a", ">a\nb\n"])
    expect(isTooCostlyToParse(`${unit.repeat(3000)}x`)).toBe(true);
  expect(splitMarkdown("Some **bold** text and a [link](to).\n\n".repeat(2000)).some(isTooCostlyToParse)).toBe(false);
  expect(isTooCostlyToParse("| a | b_c | d |\n".repeat(300))).toBe(false);
});
