import { expect, test } from "vitest";
import { fold, queryTerms, scorePath } from "./fuzzy.ts";

const paths = [
  "docs/user-service-notes/index.md",
  "src/users/UserService.test.ts",
  "src/users/UserService.ts",
  "src/domain/remainder.ts",
  "src/main.ts",
  "test/main.ts",
  "cafe\u0301.txt",
];

function find(query: string) {
  const score = (path: string) => scorePath(path, fold(path), queryTerms(query));
  return paths.filter((path) => Number.isFinite(score(path))).sort((a, b) => score(b) - score(a));
}

test.each([
  ["main", "src/main.ts"],
  ["userservice", "src/users/UserService.ts"],
  ["usrsvc", "src/users/UserService.ts"],
  ["main test", "test/main.ts"],
  [".\\test\\main", "test/main.ts"],
  ["CAFÉ", "cafe\u0301.txt"],
])("%j finds %j first", (query, path) => {
  expect(find(query)[0]).toBe(path);
});

test("characters must come in order", () => {
  expect(find("niam")).toEqual([]);
});

test("positions are those in the file's name", () => {
  const positions: number[] = [];
  scorePath("main/main.ts", "main/main.ts", ["main"], positions);
  expect(positions).toEqual([5, 6, 7, 8]);
});
