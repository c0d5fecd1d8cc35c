import { mkdir, mkdtemp, realpath, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { confine, confineEntry } from "./confine.ts";

const top = await realpath(await mkdtemp(join(tmpdir(), "confine-")));
const root = join(top, "work");
for (const folder of ["work/src", "work-other", "outside/deep"]) await mkdir(join(top, folder), { recursive: true });
const links = { in: "src", out: "../outside", deep: "../outside/deep", dangling: "../outside/new", loop: "loop" };
for (const [name, target] of Object.entries(links)) await symlink(target, join(root, name));
await symlink("work", join(top, "alias"));
afterAll(() => rm(top, { recursive: true }));

test.each(["", ".", "src", "in/new/file", "..data", "src/../in", join(root, "src"), join(top, "alias/src")])(
  "%j is inside",
  async (path) => {
    for (const named of [root, join(top, "alias")]) expect(`${await confine(named, path)}/`).toContain(`${root}/`);
  },
);

test.each([
  "..",
  "../work-other",
  top,
  "out",
  "out/new/file",
  "dangling",
  "dangling/below",
  "deep/../file",
  "missing/../../file",
  "missing/../out/file",
])("%j is outside", async (path) => {
  await expect(confine(root, path)).rejects.toMatchObject({ code: "outside_workspace" });
});

test("a loop of links is not inside", async () => {
  await expect(confine(root, "loop/file")).rejects.toMatchObject({ code: "ELOOP" });
});

test("a link that leads out is itself an entry, and the root is none", async () => {
  expect(await confineEntry(root, "out/")).toBe(join(root, "out"));
  for (const path of ["", ".", "src/..", "../work", root, join(top, "alias")]) {
    await expect(confineEntry(root, path)).rejects.toThrow(/does not name an entry|leads out/);
  }
});
