import { expect, test } from "vitest";
import { parseTarget } from "./providers.ts";

test.each([
  ["local", { kind: "local" }],
  [" my-box\r\n", { kind: "ssh", host: "my-box" }],
  ["me@box:2222", { kind: "ssh", user: "me", host: "box", port: 2222 }],
  ["me@corp.example@box", { kind: "ssh", user: "me@corp.example", host: "box" }],
  ["CORP\\First Last@box", { kind: "ssh", user: "CORP\\First Last", host: "box" }],
  ["ssh://me@box:22/", { kind: "ssh", user: "me", host: "box", port: 22 }],
  ["ssh://local", { kind: "ssh", host: "local" }],
  ["::1", { kind: "ssh", host: "::1" }],
  ["me@[fe80::1%eth0]:22", { kind: "ssh", user: "me", host: "fe80::1%eth0", port: 22 }],
  ["wsl:", { kind: "wsl" }],
  ["WSL:me@Ubuntu-24.04", { kind: "wsl", user: "me", distro: "Ubuntu-24.04" }],
])("reads %j, and its own spelling of it", (text, target) => {
  expect(parseTarget(text)).toEqual(target);
  expect(parseTarget(parseTarget(text).toString())).toEqual(target);
});

test.each([
  "",
  "me@",
  "@box",
  "-oProxyCommand=x",
  "me@-box",
  "-l@box",
  "me -v@box",
  "ssh box",
  "box;id",
  "$(id)@box",
  "box\nother",
  "box:",
  "box:0",
  "box:65536",
  "box:/path",
  "[::1",
  "wsl:--shutdown",
  "wsl:-u@Ubuntu",
])("refuses %j", (text) => {
  expect(() => parseTarget(text)).toThrow(expect.objectContaining({ code: "target_invalid" }));
});
