import { hash, randomBytes } from "node:crypto";
import { chownSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rm, stat, symlink, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { duplexPair } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import type { CopyEntry, CopyMessage, CopyReply, Skipped } from "#protocol/contract/transfer.ts";
import { serve, uncheckedService } from "#protocol/wire/callee.ts";
import { Caller } from "#protocol/wire/caller.ts";
import type { Stream } from "#protocol/wire/stream.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import { receiveCopy } from "./receive.ts";
import { sendCopy } from "./send.ts";

type Sender = (stream: Stream<CopyMessage, CopyReply>) => Promise<void>;
type Api = { methods: object; attachments: { copy: { input: null; up: CopyReply; down: CopyMessage } } };

const MIB = 2 ** 20;

async function scratch() {
  const root = await mkdtemp(join(tmpdir(), "copy-"));
  onTestFinished(() => rm(root, { recursive: true }));
  await mkdir(join(root, "outside"));
  return { root, outside: join(root, "outside"), to: join(root, "to"), from: join(root, "from") };
}

async function receive(to: string, sender: Sender, { platform = "linux", recursive = true, cutAt = Infinity } = {}) {
  const [near, far] = duplexPair();
  serve(socketTransport(far), uncheckedService<Api>({ copy: (_input, stream) => sender(stream) }));
  using caller = new Caller<Api>(socketTransport(near));
  using stream = caller.attach("copy", null);
  const skipped: Skipped[] = [];
  let moved = 0;
  await receiveCopy(to, stream, {
    platform,
    recursive,
    stored: (_last, more) => skipped.push(...more),
    moved(bytes) {
      moved += bytes;
      if (moved >= cutAt) stream.close();
    },
  });
  return { skipped: skipped.map(({ path }) => path.join("/")) };
}

const folder = (...path: string[]): CopyEntry => ({ kind: "folder", path, mode: 0o755 });
const file = (...path: string[]): CopyEntry => ({ kind: "file", path, mode: 0o4755, size: 1 });

/** Sends whatever it is told to, with one byte for each file. */
function scripted(entries: CopyEntry[], wrongHash?: string): Sender {
  return async (stream) => {
    const bytes = Buffer.from("x".repeat(entries.filter(({ kind }) => kind === "file").length));
    await stream.send({ type: "batch", entries, sha256: wrongHash ?? hash("sha256", bytes) });
    await stream.write(bytes);
    await stream.send({ type: "finish" });
  };
}

test.each([
  [[folder(), file("..", "outside", "x")]],
  [[folder(), folder(".."), file("..", "x")]],
  [[folder(), file("../outside/x")]],
  [[folder(), file("unannounced", "x")]],
  [[folder(), { kind: "link", path: ["a"], target: "../outside" }, file("a", "x")]],
  [[{ kind: "link", path: [], target: "outside" }, file("x")]],
] satisfies [CopyEntry[]][])("a sender cannot write outside the destination: %j", async (entries) => {
  const { root, to, outside } = await scratch();
  await expect(receive(to, scripted(entries))).rejects.toMatchObject({ code: "copy_refused" });
  expect(await readdir(outside)).toEqual([]);
  expect(await readdir(root)).not.toContain("x");
});

test("links in the destination are never followed, whoever made them", async () => {
  const { to, outside } = await scratch();
  await mkdir(to);
  await symlink("../outside/x", join(to, "old"));
  const link: CopyEntry = { kind: "link", path: ["a"], target: "../outside" };
  const { skipped } = await receive(to, scripted([folder(), link, folder("a"), file("a", "x"), file("old")]));
  expect(skipped).toEqual(["a", "a/x"]);
  expect(await readdir(outside)).toEqual([]);
  expect((await stat(join(to, "old"))).mode & 0o7000).toBe(0);
});

test("a folder is refused where a file was asked for", async () => {
  const { root, to } = await scratch();
  const receiving = receive(to, scripted([folder(), file("x")]), { recursive: false });
  await expect(receiving).rejects.toMatchObject({ code: "copy_refused" });
  expect(await readdir(root)).toEqual(["outside"]);
});

test("on Windows, names that would reach another file are skipped and reported", async () => {
  const { to } = await scratch();
  const bad = ["..\\x", "C:x", "NUL.txt", "com1", "dot.", ".. ", "README"];
  const entries = [folder(), file("readme"), ...bad.map((name) => file(name))];
  const { skipped } = await receive(to, scripted(entries), { platform: "win32" });
  expect(skipped.toSorted()).toEqual(bad.toSorted());
  expect(await readdir(to)).toEqual(["readme"]);
});

test("damaged bytes never replace a file", async () => {
  const { root, to } = await scratch();
  await writeFile(to, "old");
  const large: Sender = async (stream) => {
    await stream.send({
      type: "large",
      entry: { kind: "file", path: [], mode: 0, size: 1 },
      modifiedAt: 0,
      ask: false,
    });
    await stream.write(Buffer.from("x"));
    await stream.send({ type: "end", sha256: "wrong" });
  };
  for (const sender of [scripted([file()], "wrong"), large]) {
    await expect(receive(to, sender)).rejects.toMatchObject({ code: "copy_corrupt" });
  }
  expect(await readFile(to, "utf8")).toBe("old");
  expect(await readdir(root)).toEqual(["outside", "to"]);
});

test("a part left by a broken copy is not used once the source differs from it", async () => {
  const { root, from, to } = await scratch();
  const sender: Sender = (stream) => sendCopy(from, stream, { recursive: false });
  const [first, second] = [randomBytes(4 * MIB), randomBytes(4 * MIB)];
  await writeFile(from, first);
  await utimes(from, 1, 1);
  await expect(receive(to, sender, { cutAt: 2 * MIB })).rejects.toMatchObject({ code: "connection_lost" });
  expect((await readdir(root)).filter((name) => name.endsWith(".part"))).toHaveLength(1);
  await writeFile(from, second);
  await utimes(from, 1, 1);
  await receive(to, sender);
  expect((await readFile(to)).equals(second)).toBe(true);
  expect(await readdir(root)).toEqual(["from", "outside", "to"]);
});

test("a file that is replaced keeps its owner and group", async () => {
  const { to } = await scratch();
  await writeFile(to, "old");
  // Root may choose any. Another account has only its own groups.
  const isRoot = process.getuid?.() === 0;
  const { uid, gid } = await stat(to);
  const owner = isRoot ? { uid: 1234, gid: 5678 } : { uid, gid: process.getgroups?.().find((id) => id !== gid) ?? gid };
  chownSync(to, owner.uid, owner.gid);
  await receive(to, scripted([file()]));
  expect(await stat(to)).toMatchObject({ ...owner, size: 1 });
});
