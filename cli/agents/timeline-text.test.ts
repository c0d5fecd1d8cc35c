import { expect, test } from "vitest";
import { TimelineText } from "./timeline-text.ts";

test("an approval shows a command even beside a diff", () => {
  const content = [{ type: "diff", path: "/a", before: null, after: "new\n" }];
  const tool = { title: "Patch", action: "execute", status: "pending", paths: [], input: "patch && deploy", content };
  const body = { kind: "approval", tool, reason: null, options: [], answer: null };
  expect(new TimelineText().of({ id: 1, sequence: 1, at: 0, body })).toMatch(/patch && deploy.*\+new/s);
});
