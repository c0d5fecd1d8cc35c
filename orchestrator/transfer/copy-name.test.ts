import { expect, test } from "vitest";
import { nameOnHost } from "./copy-name.ts";

test("the home folder's copy is never named ~", () => {
  expect(["~", "~/", "~/.", "~/logs/", "./~"].map(nameOnHost)).toEqual(["", "", "", "logs", "~"]);
});
