import { expect, test } from "vitest";
import { parseLocation } from "./providers.ts";

test.each([
  ["box:notes.txt", "box", "notes.txt"],
  ["box:", "box", ""],
  ["box:2222", "box", "2222"],
  ["me@box:2222:/srv/a:b", "me@box:2222", "/srv/a:b"],
  ["box:me@work:x", "box", "me@work:x"],
  ["CORP\\me@box:x", "CORP\\me@box", "x"],
  ["[::1]:a", "[::1]", "a"],
  ["me@[::1]:2222:a\nb", "me@[::1]:2222", "a\nb"],
  ["ssh://local:22:a", "ssh://local:22", "a"],
  ["local:~/a", "local", "~/a"],
  ["wsl:Ubuntu:C:\\x", "wsl:Ubuntu", "C:\\x"],
  ["wsl::/tmp", "wsl:", "/tmp"],
])("%j is on a host", (text, target, path) => {
  for (const platform of ["linux", "win32"]) expect(parseLocation(text, platform)).toEqual({ target, path });
});

test.each(["notes.txt", "./a:b", "/tmp/a:b", ":a", "[draft] a.txt", "\\\\?\\C:\\x", "\\\\wsl$\\Ubuntu\\home"])(
  "%j is on this machine",
  (path) => {
    for (const platform of ["linux", "win32"]) expect(parseLocation(path, platform)).toEqual({ path });
  },
);

test("a single letter is a drive on Windows and a host elsewhere", () => {
  expect(parseLocation("C:\\x", "win32")).toEqual({ path: "C:\\x" });
  expect(parseLocation("c:/x", "linux")).toEqual({ target: "c", path: "/x" });
});

test.each(["", "wsl:Ubuntu", "::1:a", "me@fe80::1:a", "ssh://box/a"])("%j is refused", (text) => {
  expect(() => parseLocation(text, "linux")).toThrow("neither a path nor TARGET:PATH");
});
