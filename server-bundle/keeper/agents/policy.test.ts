import { expect, test } from "vitest";
import { decide } from "./policy.ts";

const place = { workspace: "/home/u/work", home: "/home/u", protectedFolder: "/home/u/.state" };

test.for([
  ["ask", "edit", ["/home/u/work/a"], "ask"],
  ["ask", "read", ["/home/u/work/a"], "ask"],
  ["edits", "edit", ["/home/u/work/a", "/home/u/work/..b"], "allow"],
  ["edits", "delete", ["/home/u/work/.gitignore"], "allow"],
  ["edits", "edit", [], "ask"],
  ["edits", "edit", ["/home/u/work/a", null], "ask"],
  ["edits", "move", ["/home/u/work/a", "/home/u/a"], "ask"],
  ["edits", "edit", ["/home/u/work-2/a"], "ask"],
  ["edits", "read", ["/etc/passwd"], "ask"],
  ["edits", "edit", ["/home/u/work/sub/.git/hooks/pre-commit"], "ask"],
  ["edits", "edit", ["/home/u/work/.claude/settings.json"], "ask"],
  ["edits", "edit", ["/home/u/work/.husky/pre-commit"], "ask"],
  ["edits", "delete", ["/home/u/work"], "ask"],
  ["edits", "search", ["/home/u/work"], "allow"],
  ["edits", "execute", ["/home/u/work/a"], "ask"],
  ["edits", "something-new", ["/home/u/work/a"], "ask"],
  ["full", "execute", [], "allow"],
  ["full", "edit", ["/etc/hosts", null], "allow"],
  ["full", "read", ["/home/u/.state/agents.json"], "deny"],
  ["ask", "edit", ["/home/u/.state/vibex.db"], "deny"],
] as const)("at %s, %s of %j gets %s", ([access, action, paths, decision]) => {
  expect(decide({ access, action, paths, ...place }).decision).toBe(decision);
});

test("in the home workspace every dot file asks", () => {
  const edit = (path: string) =>
    decide({ ...place, workspace: place.home, access: "edits", action: "edit", paths: [path] }).decision;
  expect([edit("/home/u/.emacs"), edit("/home/u/notes/.keep")]).toEqual(["ask", "allow"]);
});
