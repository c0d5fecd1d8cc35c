import { expect, test } from "vitest";
import { VibexError } from "#protocol/errors.ts";
import { adviceFor } from "./advice.ts";

const overTheWire = (error) => JSON.parse(JSON.stringify(error));

test("the app and the command line each word a remedy for themselves, with its arguments", () => {
  const remedy = { id: "restore_another_backup", args: { kept: "/kept/vibex.db" } } as const;
  const error = overTheWire(new VibexError("server_start_failed", undefined, { remedy }));
  expect(error.next).toMatch(/`vibex logs`.* \/kept\/vibex\.db/);
  expect(adviceFor(error)).toMatch(/^Copy diagnostics.* \/kept\/vibex\.db/);
});

test("a code's usual advice is reworded, also from a server that sends no remedy", () => {
  const { remedy: _, ...released } = overTheWire(new VibexError("agent_stale"));
  expect(adviceFor(released)).toMatch(/^Resume it\./);
});

test("advice for one case, and a newer peer's remedy, are shown as they were sent", () => {
  expect(adviceFor(new VibexError("agent_stale", undefined, { next: "Try --this." }))).toBe("Try --this.");
  const newer = { ...overTheWire(new VibexError("agent_stale")), next: "Do that.", remedy: { id: "constructor" } };
  expect(adviceFor(newer)).toBe("Do that.");
});
