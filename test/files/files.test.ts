import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { upload } from "#orchestrator/transfer/copy.ts";
import { bytesOf, messagesOf } from "#protocol/wire/stream.ts";
import { runtimeOf } from "../support/runtime.ts";
import { shared } from "../support/shared.ts";
import { connectedWorld } from "./world.ts";

const world = shared(() => connectedWorld({ tmpfs: { "/small": "rw,size=1m,mode=1777" } }));
const workspace = "main";
const call = (method, input) => world().runtime.call(method, { workspace, ...input });
const sh = (script: string) => world().account.exec(`cd project && ${script}`);
const failure = (code: string) => expect.objectContaining({ code });
const cli = (name: string, ...args: string[]) => ["file", name, world().alias, "-w", workspace, ...args];

async function addWorkspace(name: string, path: string) {
  await world().account.exec(["git", "init", "-q", path]);
  const project = await world().runtime.call("project.add", { path });
  await world().runtime.call("workspace.create", { project: project.id, name });
}

async function search(input) {
  using stream = await world().runtime.attach("file.search", { workspace, ...input });
  const messages = await Array.fromAsync(messagesOf(stream));
  const matches = messages.flatMap((message) => (message.type === "matches" ? message.matches : []));
  return { matches: matches.toSorted((a, b) => a.path.localeCompare(b.path)), last: messages.at(-1) };
}

beforeAll(() => addWorkspace(workspace, `${world().account.home}/project`));

describe("entries", () => {
  test.each(["two words", "line\nbreak", "-rf", "日本語 🙂", "$(touch x)"])(
    "%j is a name like any other",
    async (name) => {
      const path = `names/${name}`;
      await call("file.writeText", { path, text: "content", revision: null });
      await call("file.rename", { path, to: `${path}.moved` });
      expect(await call("file.list", { path: "names" })).toMatchObject({ files: [`${name}.moved`] });
      expect((await call("file.find", { query: name })).files[0].path).toBe(`${path}.moved`);
      expect((await search({ pattern: "content", globs: ["names/*"] })).matches).toMatchObject([
        { path: `${path}.moved` },
      ]);
      await call("file.delete", { path: `${path}.moved` });
      expect(await sh("ls -A names")).toBe("");
    },
  );

  test("a large folder is listed whole and in order", async () => {
    await sh("mkdir many && cd many && seq 6000 | xargs touch && mkdir b A && ln -s b c && ln -s nowhere d");
    expect(await call("file.list", { path: "many" })).toEqual({
      folders: ["A", "b", "c"],
      files: [...Array.from({ length: 6000 }, (_, index) => `${index + 1}`), "d"],
      links: expect.arrayContaining(["c", "d"]),
      truncated: false,
    });
    await expect(call("file.delete", { path: "many" })).rejects.toEqual(failure("folder_not_empty"));
    await call("file.delete", { path: "many", recursive: true });
    await expect(call("file.stat", { path: "many" })).rejects.toEqual(failure("file_not_found"));
  });

  test("creating and renaming replace nothing", async () => {
    await sh("echo a >a && echo b >b");
    await expect(call("file.create", { path: "a", kind: "file" })).rejects.toEqual(failure("file_exists"));
    await expect(call("file.rename", { path: "a", to: "b" })).rejects.toEqual(failure("file_exists"));
    await expect(call("file.writeText", { path: "a", text: "", revision: null })).rejects.toEqual(
      failure("file_conflict"),
    );
    expect(await sh("cat a b")).toBe("a\nb");
  });

  test("nothing leaves the workspace, and deleting a link leaves what it leads to", async () => {
    await sh("mkdir ../private && echo hidden-words >../private/key && ln -s ../private out && touch mine");
    for (const folder of ["../private", "out", `${world().account.home}/private`]) {
      const [path, fresh] = [`${folder}/key`, `${folder}/new`];
      for (const [method, input] of [
        ["file.list", { path: folder }],
        ["file.stat", { path }],
        ["file.readText", { path }],
        ["file.writeText", { path: fresh, text: "", revision: null }],
        ["file.create", { path: fresh, kind: "folder" }],
        ["file.rename", { path, to: "taken" }],
        ["file.rename", { path: "mine", to: fresh }],
        ["file.delete", { path }],
      ]) {
        await expect(call(method, input)).rejects.toEqual(failure("outside_workspace"));
      }
      using stream = await world().runtime.attach("file.read", { workspace, path });
      await expect(Array.fromAsync(stream)).rejects.toEqual(failure("outside_workspace"));
    }
    expect((await search({ pattern: "hidden-words" })).matches).toEqual([]);
    await expect(call("file.delete", { path: ".", recursive: true })).rejects.toEqual(failure("invalid_input"));
    await call("file.delete", { path: "out/", recursive: true });
    expect(await sh("ls ../private")).toBe("key");
  });
});

describe("text", () => {
  test.each([
    ["a\r\nb\r\n", "a\nb\n", "a\r\nb\r\nc\r\n"],
    ["\uFEFFa\r\n", "a\n", "\uFEFFa\r\nc\r\n"],
    ["\uFEFFa\n", "a\n", "\uFEFFa\nc\n"],
    ["a\r\nb\n", "a\r\nb\n", "a\r\nb\nc\n"],
  ])("%j keeps its form through an edit", async (stored, shown, saved) => {
    await world().account.writeFile("project/form.txt", stored);
    const { text, revision } = await call("file.readText", { path: "form.txt" });
    expect(text).toBe(shown);
    await call("file.writeText", { path: "form.txt", text: `${text}c\n`, revision });
    expect(await sh("base64 form.txt")).toBe(Buffer.from(saved).toString("base64"));
  });

  test("a save keeps the mode and the link, and respects write protection", async () => {
    await sh("echo old >run.sh && chmod 751 run.sh && ln -s run.sh link && echo old >locked && chmod 444 locked");
    const { revision } = await call("file.readText", { path: "link" });
    await call("file.writeText", { path: "link", text: "new\n", revision });
    expect(await sh("stat -c %a run.sh; readlink link; cat run.sh")).toBe("751\nrun.sh\nnew");
    expect(await call("file.readText", { path: "locked" })).toMatchObject({ writable: false, revision });
    await expect(call("file.writeText", { path: "locked", text: "", revision })).rejects.toEqual(
      failure("file_denied"),
    );
  });

  test("what is not UTF-8 text is refused as text, and its bytes can be read by range", async () => {
    await sh(String.raw`printf 'caf\351' >latin1; printf 'a\0b' >binary; mkfifo pipe`);
    await sh("truncate -s 5G huge && printf end >>huge");
    const codes = { latin1: "file_not_text", binary: "file_not_text", pipe: "file_wrong_kind", huge: "file_too_large" };
    for (const [path, code] of Object.entries(codes)) {
      await expect(call("file.readText", { path })).rejects.toEqual(failure(code));
    }
    using stream = await world().runtime.attach("file.read", {
      workspace,
      path: "huge",
      offset: 5 * 2 ** 30 - 1,
      length: 3,
    });
    expect(Buffer.concat(await Array.fromAsync(bytesOf(stream))).toString()).toBe("\0en");
    await sh("rm huge");
  });

  test("a stale revision is a conflict, and of two saves from one revision one wins", async () => {
    await sh("echo one >race");
    const stale = await call("file.readText", { path: "race" });
    await sh("echo two >race");
    const save = (text: string, { revision }) => call("file.writeText", { path: "race", text, revision });
    await expect(save("mine", stale)).rejects.toEqual(failure("file_conflict"));
    const present = await call("file.readText", { path: "race" });
    expect(present.text).toBe("two\n");
    const outcomes = await Promise.allSettled([save("0", present), save("1", present)]);
    expect(outcomes.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected"]);
    expect(outcomes[Number(await sh("cat race"))]?.status).toBe("fulfilled");
  });

  test("a save onto a full disk leaves the old file whole, and nothing beside it", async () => {
    await addWorkspace("small", "/small/project");
    const where = { workspace: "small", path: "notes" };
    const { revision } = await call("file.writeText", { ...where, text: "precious", revision: null });
    const saving = call("file.writeText", { ...where, text: "x".repeat(2 ** 21), revision });
    await expect(saving).rejects.toEqual(failure("disk_full"));
    expect(await sh("cd /small/project; ls -A; cat notes")).toBe(".git\nnotes\nprecious");
  });

  test("a link cut in the middle of a save leaves the old file, until the save is made again", async () => {
    const { proxy } = world().host;
    const { revision } = await call("file.writeText", { path: "cut", text: "old", revision: null });
    const cut = proxy.cutAfter(500_000).then(() => proxy.refuse());
    const saving = call("file.writeText", { path: "cut", text: "x".repeat(3_000_000), revision });
    await cut;
    expect(await sh("cat cut")).toBe("old");
    proxy.restore();
    await saving;
    expect(await sh("wc -c <cut")).toBe("3000000");
  });
});

describe("search", () => {
  test("finds what is not ignored, and says where in the line", async () => {
    const files = { ".gitignore": "built\n", built: "needle", ".hidden": "é🙂 needle, Needle\r\n" };
    for (const [name, text] of Object.entries(files)) await world().account.writeFile(`project/hay/${name}`, text);
    await sh("echo needle >.git/needle");
    const ranges = [
      [4, 10],
      [12, 18],
    ];
    expect(await search({ pattern: "needle" })).toEqual({
      matches: [{ path: "hay/.hidden", line: 1, text: "é🙂 needle, Needle", offset: 0, ranges }],
      last: { type: "done", truncated: false },
    });
    expect((await search({ pattern: "ne+dle$", regex: true, ignored: true })).matches).toHaveLength(2);
    expect(await search({ pattern: "needle", ignored: true, limit: 1 })).toMatchObject({
      matches: [{}],
      last: { truncated: true },
    });
  });

  test("a match in a long line, or in a huge one, is still reported", async () => {
    await world().account.writeFile("project/long/a", `${"x".repeat(9000)}--pin${"x".repeat(9000)}`);
    await world().account.writeFile("project/long/b", `\n${"x".repeat(5_000_000)}--pin\n`);
    expect((await search({ pattern: "--pin" })).matches).toMatchObject([
      { path: "long/a", offset: 8900, ranges: [[100, 105]] },
      { path: "long/b", line: 2, text: "" },
    ]);
  });

  test("a bad pattern is explained", async () => {
    await expect(search({ pattern: "a(", regex: true })).rejects.toMatchObject({
      code: "search_invalid",
      detail: expect.stringContaining("unclosed group"),
    });
  });
});

test("a watch reports what another program changes, as its set of paths moves", async () => {
  await sh("mkdir shown");
  using stream = await world().runtime.attach("file.watch", { workspace, paths: [] });
  const events = messagesOf(stream);
  await stream.send({ type: "paths", paths: ["shown"] });
  for (const _set of [1, 2]) expect((await events.next()).value).toEqual({ type: "watching", polling: null });
  await sh("touch shown/new");
  expect((await events.next()).value).toEqual({ type: "changed", paths: ["shown"] });
});

test("a read-only device reads a workspace, and not the home folder", async () => {
  const { code } = await world().runtime.call("device.pair", { permission: "read-only" });
  await using reader = runtimeOf(world(), { home: `${world().client.home}/reader`, pair: { code } });
  expect((await reader.call("file.list", { workspace })).folders).toContain(".git");
  await expect(reader.call("file.list", { path: ".ssh" })).rejects.toEqual(failure("permission_denied"));

  await sh("ln -s .git/config settings && echo hello >greeting");
  expect(await reader.call("file.readText", { workspace, path: "greeting" })).toMatchObject({ text: "hello\n" });
  for (const path of [".git/config", "settings"]) {
    await expect(reader.call("file.readText", { workspace, path })).rejects.toEqual(failure("permission_denied"));
    const read = async () => Array.fromAsync(bytesOf(await reader.attach("file.read", { workspace, path })));
    await expect(read()).rejects.toEqual(failure("permission_denied"));
  }
  expect((await call("file.readText", { path: ".git/config" })).text).toContain("[core]");

  await addWorkspace("dotfiles", world().account.home);
  const path = ".ssh/authorized_keys";
  const [file, diff] = [
    { workspace: "dotfiles", path },
    { workspace: "dotfiles", paths: [path] },
  ];
  await expect(reader.call("file.readText", file)).rejects.toEqual(failure("permission_denied"));
  await expect(reader.call("git.diff", diff)).rejects.toEqual(failure("permission_denied"));
  expect(await call("git.diff", diff)).toMatchObject({ files: [{ path }] });
  await world().account.exec("rm -rf .git");
});

test("a copy replaces no write-protected file, and passes over one that is already the same", async () => {
  const { client, account, runtime } = world();
  const source = join(client.home, "guarded");
  await mkdir(source);
  const contents = { free: "new", link: "new", longer: "newer", other: "new", same: "old" };
  for (const [name, content] of Object.entries(contents)) await writeFile(join(source, name), content);
  await account.exec(`mkdir guarded && cd guarded && for name in free longer other same; do printf old >$name; done &&
    chmod 444 longer other same && ln -s same link`);
  await expect(upload(runtime, source, "", { recursive: true })).rejects.toMatchObject({
    code: "copy_incomplete",
    detail: expect.stringMatching(/^("(longer|other)": a write-protected file has that name\n?){2}$/),
  });
  await expect(upload(runtime, join(source, "other"), "guarded")).rejects.toThrow("write-protected");
  expect(await account.exec("cd guarded && ls -A | xargs grep ''")).toBe(
    "free:new\nlink:new\nlonger:old\nother:old\nsame:old",
  );
});

test("a pasted file lands in a private place, under a name that is safe to type", async () => {
  using stream = await world().runtime.attach("upload.store", { name: "../my $(shot).png", size: 3 });
  await stream.write(Buffer.from("png"));
  const [stored] = await Array.fromAsync(messagesOf(stream));
  expect(stored?.path).toMatch(/\/uploads\/\w+\/my_shot_\.png$/);
  expect(await sh(`stat -c %a ${stored?.path} $(dirname ${stored?.path}); cat ${stored?.path}`)).toBe("600\n700\npng");
});

test("a file that is cut off while it is printed fails, and is not printed again", async () => {
  const { client, host } = world();
  await sh("head -c 20000000 /dev/zero >zeros");
  const [{ stdout, stderr }] = await Promise.all([
    client.run(cli("read", "zeros")),
    host.proxy.cutAfter(10_000_000, "down"),
  ]);
  expect(stderr).toContain("the output is incomplete");
  expect(stdout.length).toBeLessThan(10_000_000);
});

test("a path that is typed as in a shell makes no file of an unmeant name", async () => {
  const { client } = world();
  await sh("mkdir typed && touch typed/file");
  const [home, folder] = await Promise.all([
    client.run(cli("write", "~/notes")),
    client.run(cli("write", "typed/text/")),
    client.output(cli("new", "typed/new/")),
    client.output(cli("rename", "typed/file", "typed/box/")),
  ]);
  expect([home.stderr, folder.stderr]).toEqual([expect.stringContaining("~/"), expect.stringContaining("a folder")]);
  expect(await sh("test ! -e ./~ && ls -dF typed/* typed/*/*")).toBe("typed/box/\ntyped/box/file\ntyped/new/");
});

test("the command line writes, reads, finds and searches", async () => {
  const { client } = world();
  const { revision } = await client.json(cli("write", "cli/todo.md"), { input: "buy milk\n" });
  await client.output(cli("write", "cli/todo.md", "--revision", revision), { input: "buy bread\n" });
  const [stale, range, list, found, lines] = await Promise.all([
    client.run(cli("write", "cli/todo.md", "--revision", revision), { input: "lost" }),
    client.output(cli("read", "cli/todo.md", "--offset", "4")),
    client.output(cli("list", "cli")),
    client.output(cli("find", "tdmd")),
    client.output(cli("search", "BREAD", "--case", "insensitive")),
  ]);
  expect(stale).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("file_conflict") });
  expect([range, list, found, lines]).toEqual(["bread\n", "todo.md\n", "cli/todo.md\n", "cli/todo.md:1:buy bread\n"]);
});
