import { expect, test } from "vitest";
import { mergeTool, NEW_TOOL } from "./tools.ts";

const merge = (tool, update) => mergeTool(tool, { toolCallId: "1", ...update }, () => undefined);

test("a command stays a command, whatever the agent calls it", () => {
  const tool = merge(NEW_TOOL, { kind: "read", rawInput: { command: ["cat", "a"] } });
  expect([tool.action, merge(tool, { kind: "search" }).action]).toEqual(["execute", "execute"]);
});

test("paths are found in nested arguments", () => {
  const rawInput = { paths: ["a", "b"], files: [{ filePath: "c", movePath: "../d", text: "e" }] };
  expect(merge(NEW_TOOL, { rawInput }).paths).toEqual(["a", "b", "c", "../d"]);
});
