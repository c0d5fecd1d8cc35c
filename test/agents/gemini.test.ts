import { expect, test } from "vitest";
import { expectApprovalsToHold } from "./real-agents.ts";

test("Gemini CLI makes an approved change and not a rejected one", async () => {
  await expect(expectApprovalsToHold("gemini")).resolves.toBeUndefined();
});
