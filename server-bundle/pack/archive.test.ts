import { randomBytes } from "node:crypto";
import { mkdtempDisposable, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createArchive } from "./archive.ts";

const files = [
  { path: "bin/tool", contents: Buffer.from("#!/bin/sh\n"), executable: true },
  { path: "lib/deep/empty", contents: Buffer.alloc(0) },
  { path: "lib/one-block", contents: Buffer.alloc(512, 1) },
];

test("the same files give the same bytes, in whatever order they come", async () => {
  expect(await createArchive(files.toReversed())).toEqual(await createArchive(files));
});

test("the system's tar finds the stated modes, and every folder", async () => {
  const { stdout, stderr } = await execa("tar", ["-tvzf", "-"], {
    input: (await createArchive(files)).contents,
    lines: true,
  });
  expect(stderr).toEqual([]);
  expect(stdout.map((line) => line.replace(/ .* /, " "))).toEqual([
    "drwxr-xr-x bin/",
    "-rwxr-xr-x bin/tool",
    "drwxr-xr-x lib/",
    "drwxr-xr-x lib/deep/",
    "-rw-r--r-- lib/deep/empty",
    "-rw-r--r-- lib/one-block",
  ]);
});

test("a file that spans several gzip members comes out whole", async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), "vx-"));
  const contents = Buffer.alloc(20_000_001, randomBytes(1021));
  await execa("tar", ["-xzf", "-"], {
    input: (await createArchive([{ path: "big", contents }])).contents,
    cwd: folder.path,
  });
  expect((await readFile(join(folder.path, "big"))).equals(contents)).toBe(true);
});
