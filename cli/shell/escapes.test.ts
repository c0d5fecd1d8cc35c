import { expect, test } from "vitest";
import { Escapes } from "./escapes.ts";

test.each([
  ["ls\r~.rest", "ls\r", "detach"],
  ["~.", "", "detach"],
  ["\r~r", "\r", "reset"],
  ["cd ~.x", "cd ~.x", undefined],
  ["\r~/bin/tool", "\r~/bin/tool", undefined],
  ["\r~~.", "\r~.", undefined],
  ["\x1b[200~a\r~.\x1b[201~", "\x1b[200~a\r~.\x1b[201~", undefined],
])("%j types %j, at once or key by key", (keys, typed, command) => {
  for (const pieces of [[keys], keys.split("")]) {
    const escapes = new Escapes();
    const result = { typed: "", command: undefined };
    for (const piece of pieces) {
      if (result.command === "detach") break;
      const scanned = escapes.scan(Buffer.from(piece));
      result.typed += Buffer.from(scanned.typed).toString();
      result.command ??= scanned.command;
    }
    expect(result).toEqual({ typed, command });
  }
});
