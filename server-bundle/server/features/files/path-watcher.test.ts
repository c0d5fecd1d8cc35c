import { watch } from "node:fs";
import { link, mkdir, mkdtemp, readdir, readFile, rename, rm, statfs, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { WatchEvent } from "#protocol/contract/files.ts";
import { PathWatcher } from "./path-watcher.ts";

// A test can neither mount a Windows drive nor use up the machine's watches, so two system calls can be overridden.
vi.mock("node:fs", { spy: true });
vi.mock("node:fs/promises", { spy: true });

async function watching(paths: string[], prepare?: (root: string) => Promise<unknown>) {
  const root = await mkdtemp(join(tmpdir(), "watch-"));
  await prepare?.(root);
  const events: WatchEvent[] = [];
  const watcher = new PathWatcher(root, async (event) => events.push(event));
  onTestFinished(async () => {
    watcher[Symbol.dispose]();
    await rm(root, { recursive: true });
  });
  await watcher.watch(paths);
  const changed = () => events.flatMap((event) => (event.type === "changed" ? event.paths : []));
  async function expectChange(path: string, change: () => Promise<unknown>) {
    events.length = 0;
    await change();
    await expect.poll(changed).toContain(path);
  }
  return { root, watcher, events, changed, expectChange };
}

async function systemWatches() {
  const read = (descriptor: string) => readFile(`/proc/self/fdinfo/${descriptor}`, "utf8").catch(() => "");
  const facts = await Promise.all((await readdir("/proc/self/fdinfo")).map(read));
  return facts.join("").match(/^inotify /gm)?.length ?? 0;
}

test("a file is followed through being created, replaced and deleted", async () => {
  const { root, events, expectChange } = await watching(["a.txt"]);
  expect(events).toEqual([{ type: "watching", polling: null }]);
  await expectChange("a.txt", () => writeFile(join(root, "a.txt"), "one"));
  await writeFile(join(root, "new"), "two");
  await expectChange("a.txt", () => rename(join(root, "new"), join(root, "a.txt")));
  await expectChange("a.txt", () => rm(join(root, "a.txt")));
});

test("a folder is followed through being deleted and made again", async () => {
  const { root, expectChange } = await watching(["out"], (top) => mkdir(join(top, "out")));
  await expectChange("out", () => rm(join(root, "out"), { recursive: true }));
  await expectChange("out", () => mkdir(join(root, "out")));
  await expectChange("out", () => writeFile(join(root, "out/a"), ""));
});

test("only what is displayed takes a watch, however large the tree and whatever its links", async () => {
  const before = await systemWatches();
  const { root, watcher, changed, expectChange } = await watching(["", "loop/loop/1"], async (top) => {
    for (let index = 0; index < 500; index++) await mkdir(join(top, `${index}/below`), { recursive: true });
    await symlink(".", join(top, "loop"));
  });
  expect(await systemWatches()).toBe(before + 2);
  await writeFile(join(root, "2/below/unseen"), "");
  await expectChange("loop/loop/1", () => writeFile(join(root, "1/seen"), ""));
  expect(changed()).not.toContain("");
  await watcher.watch([]);
  expect(await systemWatches()).toBe(before);
});

test("with no watches to be had, it says so and polls", async () => {
  vi.mocked(watch).mockImplementationOnce(() => {
    throw Object.assign(new Error("System limit for number of file watchers reached"), { code: "ENOSPC" });
  });
  const { root, events, expectChange } = await watching([""]);
  expect(events).toEqual([{ type: "watching", polling: expect.stringContaining("max_user_watches") }]);
  await expectChange("", () => mkdir(join(root, "new")));
});

test("past its own budget, it says so and polls", async () => {
  const { root, events, expectChange } = await watching(Array.from({ length: 2050 }, (_, index) => `${index}`));
  expect(events).toEqual([{ type: "watching", polling: expect.stringContaining("More than 2048") }]);
  await expectChange("2049", () => writeFile(join(root, "2049"), ""));
});

test("a Windows drive is known by its type, and a change that sends no event is still seen", async () => {
  vi.mocked(statfs).mockResolvedValueOnce({ ...(await statfs("/", { bigint: true })), type: 0x01021997n });
  const { root, events, expectChange } = await watching(["shown/a"], async (top) => {
    await mkdir(join(top, "shown"));
    await writeFile(join(top, "shown/a"), "");
    await link(join(top, "shown/a"), join(top, "other-name"));
  });
  expect(events).toEqual([{ type: "watching", polling: expect.stringContaining("Windows drive") }]);
  // The kernel tells only the folder through which a file was opened.
  await expectChange("shown/a", () => writeFile(join(root, "other-name"), "changed"));
});
