import { expect, test } from "vitest";
import { linkTarget } from "./link-target.ts";

test.for([
  ["setup.md", { path: "docs/setup.md" }],
  ["./setup.md#first-steps", { path: "docs/setup.md" }],
  ["../src/cart.ts#L12-L14", { path: "src/cart.ts", line: 12 }],
  ["cart.ts:12:3", { path: "docs/cart.ts", line: 12 }],
  ["/README.md?plain=1", { path: "README.md" }],
  ["/home/ada/shop/src/cart.ts:9", { path: "src/cart.ts", line: 9 }],
  ["my%20notes/c++ & 100%.md", { path: "docs/my notes/c++ & 100%.md" }],
  ["../../other/a.md", undefined],
  ["#first-steps", undefined],
  ["mailto:ada@example.com", undefined],
  ["javascript:alert(1)", undefined],
  ["//example.com/a.md", undefined],
] as const)("the link %s", ([address, expected]) => {
  expect(linkTarget(address, "/home/ada/shop", "docs")).toEqual(expected);
});
