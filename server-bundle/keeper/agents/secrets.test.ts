import { expect, test } from "vitest";
import { Secrets } from "./secrets.ts";
import { boundedTool, clip, NEW_TOOL } from "./tools.ts";

const key = "dummy-0123456789abcdefghijklmnopqrstuvwxyz";
const secrets = new Secrets([key]);

test("a key that a limit cuts in two is blanked all the same", () => {
  const printed = `KEY=${key}\n${"x".repeat(3_970)}`;
  const tool = boundedTool({ ...NEW_TOOL, status: "in_progress", content: [{ type: "text", text: printed }] });
  expect(secrets.redactAll(tool).content).toEqual([{ type: "text", text: `…[secret]\n${"x".repeat(3_970)}` }]);
  expect(secrets.redactAll(clip(`KEY=${key}`, 30))).toBe("KEY=[secret]… (16 more characters)");
  expect(secrets.redactAll([key.slice(10), `so far ${key.slice(0, 20)}`])).toEqual(["[secret]", "so far [secret]"]);
});

test("words that a key only starts or ends like are left", () => {
  expect(secrets.redactAll("xyz… a dummy")).toBe("xyz… a dummy");
});
