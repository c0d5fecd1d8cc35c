import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAX_STATUS_FILES } from "#protocol/contract/git.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { failure, useLocalWorld } from "./local-world.ts";

// Variables of the user that Git must be given.
const world = useLocalWorld({ EDITOR: "vi", GIT_PAGER: "less", GIT_SSH_COMMAND: "ssh" });
const { call, repository } = world;

const ODD_NAMES = [
  "a b.txt",
  "line\nend",
  "-rf",
  "--help",
  "-",
  "日本語 ü.md",
  'q"\\t\tx',
  "*",
  ":(top)x",
  "a b/c b/d",
];
const each = (names: string[], content: string) => Object.fromEntries(names.map((name) => [name, content]));
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index}`);
const split = (text: string) => text.split("\0").filter(Boolean);

describe("status", () => {
  test("agrees with Git on every kind of change", async () => {
    const repo = await repository({ ...each(["both", "gone", "link"], "1\n"), old: numbered(9).join("\n") });
    repo.git("mv", "old", "new name");
    repo.write({ both: "2\n", added: "a\n" });
    repo.git("add", "both", "added");
    repo.write({ both: "3\n", "deep/er/untracked": "u" });
    rmSync(join(repo.path, "gone"));
    rmSync(join(repo.path, "link"));
    symlinkSync("both", join(repo.path, "link"));
    const status = await call("git.status", repo);
    expect(status).toMatchObject({ branch: "main", head: repo.git("rev-parse", "HEAD"), upstream: null, omitted: 0 });
    expect(status.files).toEqual([
      { path: "added", staged: "added", unstaged: null },
      { path: "both", staged: "modified", unstaged: "modified" },
      { path: "gone", staged: null, unstaged: "deleted" },
      { path: "link", staged: null, unstaged: "type-changed" },
      { path: "new name", from: "old", staged: "renamed", unstaged: null },
      { path: "deep/er/untracked", staged: null, unstaged: "untracked" },
    ]);
    const { files } = await call("git.diff", repo);
    expect(files.map(({ path }) => path)).toEqual(split(repo.git("diff", "--name-only", "-z")));
    expect(files.map(({ change }) => change)).toEqual(["modified", "deleted", "type-changed"]);
  });

  test("works before the first commit, on a detached HEAD and with a submodule", async () => {
    const repo = await repository();
    repo.write({ first: "1\n", second: "2\n" });
    expect(await call("git.log", repo)).toEqual({ commits: [], more: false });
    expect(await call("git.stage", { ...repo, paths: ["."] })).toMatchObject({ branch: "main", head: null });
    await call("git.unstage", { ...repo, paths: ["second"] });
    expect((await call("git.diff", { ...repo, staged: true })).files).toMatchObject([
      { path: "first", change: "added" },
    ]);
    await call("git.commit", { ...repo, message: "First" });
    expect((await call("git.diff", { ...repo, commit: "HEAD" })).files).toMatchObject([{ path: "first" }]);

    repo.git("submodule", "add", (await repository({ inner: "1\n" })).path, "sub");
    repo.commit({});
    repo.git("switch", "--detach");
    repo.write({ "sub/inner": "2\n" });
    const expected = { branch: null, files: [{ path: "sub", unstaged: "modified", submodule: true }] };
    expect(await call("git.discard", { ...repo, paths: ["."] })).toMatchObject(expected);
    expect(readFileSync(join(repo.path, "sub/inner"), "utf8")).toBe("2\n");
  });

  test("lists no more than its limit, and counts the rest", async () => {
    const repo = await repository({});
    repo.write(each(numbered(MAX_STATUS_FILES + 7), ""));
    const { files, omitted } = await call("git.status", repo);
    expect([files.length, omitted]).toEqual([MAX_STATUS_FILES, 7]);
  });

  test("never rewrites the index, and works while another Git holds its lock", async () => {
    const repo = await repository({ touched: "1\n" });
    utimesSync(join(repo.path, "touched"), 1, 1);
    const index = () => statSync(join(repo.path, ".git/index"), { bigint: true }).ctimeNs;
    const before = index();
    expect((await call("git.status", repo)).files).toEqual([]);
    expect((await call("git.diff", repo)).files).toEqual([]);
    expect(index()).toBe(before);
    repo.write({ ".git/index.lock": "", touched: "2\n" });
    expect((await call("git.status", repo)).files).toHaveLength(1);
    await expect(call("git.stage", { ...repo, paths: ["."] })).rejects.toMatchObject(
      failure("git_locked", "index.lock"),
    );
  });

  test("is sent to a watcher when it changes, and when a changed file changes again", async () => {
    const repo = await repository({ file: "1\n" });
    using stream = world.caller().attach("git.watch", { workspace: repo.workspace });
    const statuses = messagesOf(stream);
    const next = async () => (await statuses.next()).value?.files;
    expect(await next()).toEqual([]);
    for (const content of ["2\n", "three\n"]) {
      repo.write({ file: content });
      expect(await next()).toEqual([{ path: "file", staged: null, unstaged: "modified" }]);
    }
  });

  test("is sent again after a change through the server, even one that changes nothing", async () => {
    const repo = await repository({ file: "1\n" });
    using stream = world.caller().attach("git.watch", { workspace: repo.workspace });
    const statuses = messagesOf(stream);
    await statuses.next();
    const answer = await call("git.stage", { ...repo, paths: ["."] });
    expect((await statuses.next()).value).toEqual(answer);
  });

  test("says that the home workspace is no repository", async () => {
    await expect(call("git.status", { workspace: "home" })).rejects.toMatchObject(failure("not_a_repository"));
  });
});

describe("files", () => {
  test.for(ODD_NAMES)("the name %j means that one file", async (path) => {
    const repo = await repository({ other: "1\n" });
    const one = { workspace: repo.workspace, paths: [path] };
    const staged = () => split(repo.git("diff", "--cached", "--name-only", "-z"));
    repo.write({ [path]: "1\n", other: "2\n" });
    expect((await call("git.diff", one)).files).toMatchObject([{ path, hunks: [{ lines: ["+1"] }] }]);
    await call("git.stage", one);
    expect(staged()).toEqual([path]);
    await call("git.commit", { ...repo, message: "-Add" });
    repo.write({ [path]: "2\n" });
    const [file] = (await call("git.diff", one)).files;
    await call("git.hunk", { ...repo, action: "stage", path, hunk: file?.hunks[0]?.id ?? "" });
    expect(staged()).toEqual([path]);
    await call("git.unstage", one);
    expect((await call("git.discard", one)).files.map((left) => left.path)).toEqual(["other"]);
    expect(readFileSync(join(repo.path, path), "utf8")).toBe("1\n");
  });

  test("discarding spares what is staged, ignored, or a repository of its own", async () => {
    const repo = await repository({ ".gitignore": "*.env\n", kept: "1\n", gone: "1\n" });
    repo.write({ kept: "2\n" });
    repo.git("add", "kept");
    repo.write({ kept: "3\n", "new/file": "", "new/secret.env": "s" });
    rmSync(join(repo.path, "gone"));
    repo.git("init", "nested");
    await call("git.discard", { ...repo, paths: ["."] });
    expect(repo.git("status", "--porcelain", "-uall", "--ignored")).toBe("M  kept\n?? nested/\n!! new/secret.env");
    await expect(call("git.discard", { ...repo, paths: ["typo"] })).rejects.toMatchObject(
      failure("git_failed", "typo"),
    );
  });

  test("discarding removes nothing that is merely in a file's way", async () => {
    const repo = await repository({ "src/a": "", config: "", other: "1", ".gitignore": ".env\n" });
    for (const name of ["src", "config"]) rmSync(join(repo.path, name), { recursive: true });
    repo.write({ src: "work", "config/.env": "key", other: "2" });
    const discarded = call("git.discard", { ...repo, paths: ["src/a", "config", "other"] });
    await expect(discarded).rejects.toMatchObject(failure("file_exists", "config\nsrc/a"));
    const left = ["src", "config/.env", "other"].map((name) => readFileSync(join(repo.path, name), "utf8"));
    expect(left).toEqual(["work", "key", "1"]);
  });

  test("no path reaches outside the repository", async () => {
    const repo = await repository({});
    const outside = world.folder();
    outside.write({ secret: "s\n" });
    symlinkSync(outside.path, join(repo.path, "link"));
    for (const path of [join(outside.path, "secret"), "../.gitconfig", "link/secret"]) {
      const shown = await call("git.diff", { ...repo, paths: [path] }).catch(() => ({ files: [] }));
      expect(shown.files).toEqual([]);
      await expect(call("git.discard", { ...repo, paths: [path] })).rejects.toMatchObject(failure("git_failed"));
    }
    expect(existsSync(join(outside.path, "secret"))).toBe(true);
    const link = await call("git.diff", { ...repo, paths: ["link"] });
    expect(link.files).toMatchObject([{ path: "link", hunks: [{ lines: [`+${outside.path}`] }] }]);
  });

  test("binary and huge files are named, not sent", async () => {
    const repo = await repository({ "a.bin": Buffer.from([0, 1]), big: "", huge: "", small: "1\n" });
    repo.write({ "a.bin": Buffer.from([0, 2]), big: "some text\n".repeat(150_000), small: "2\n" });
    const whole = await call("git.diff", repo);
    expect(whole.files.map(({ withheld }) => withheld)).toEqual(["binary", "too-large", undefined]);
    expect(whole.truncated).toBe(false);
    repo.write({ huge: "some text\n".repeat(1_000_000) });
    const cut = await call("git.diff", { ...repo, paths: ["huge"] });
    expect(cut).toMatchObject({ files: [{ path: "huge", withheld: "too-large", hunks: [] }], truncated: true });
  });
});

describe("hunks", () => {
  const hunksOf = async (workspace: string, staged = false) =>
    (await call("git.diff", { workspace, staged })).files[0]?.hunks.map(({ id }) => id) ?? [];

  test("are Git's own, keep their ids as neighbours are staged, and are refused once changed", async () => {
    const lines = numbered(40).with(21, "");
    const repo = await repository({ file: `${lines.join("\n")}\n` });
    const edited = lines.with(2, "one\nmore").with(20, "two  ").with(39, "three");
    repo.write({ file: edited.join("\n") });
    const { files } = await call("git.diff", repo);
    const gits = repo.git("-c", "diff.suppressBlankEmpty=false", "diff", "--no-color").split("\n").slice(4);
    expect(files[0]?.hunks.flatMap(({ header, lines: body }) => [header, ...body])).toEqual(gits);

    const [first = "", second = "", third = ""] = await hunksOf(repo.workspace);
    const act = (action: "stage" | "unstage" | "discard", hunk: string) =>
      call("git.hunk", { workspace: repo.workspace, path: "file", action, hunk });
    await act("stage", first);
    await act("stage", second);
    expect(repo.git("show", ":file")).toBe(edited.with(39, "line 39").join("\n"));
    await act("unstage", (await hunksOf(repo.workspace, true))[0] ?? "");
    expect(repo.git("show", ":file")).toBe(lines.with(20, "two  ").join("\n"));
    await act("discard", first);
    expect(readFileSync(join(repo.path, "file"), "utf8")).toBe(edited.with(2, "line 2").join("\n"));
    repo.write({ file: edited.with(39, "changed since").join("\n") });
    await expect(act("discard", third)).rejects.toMatchObject(failure("hunk_stale"));
  });

  test("land in their own place in repetitive text", async () => {
    const block = ["a", "b", "c", "x", "d", "e", "f", "g", "h", "i"];
    const lines = ["top", ...numbered(9), ...block, ...block, ...block, "end"];
    const repo = await repository({ file: lines.join("\n") });
    repo.write({ file: [...numbered(10), ...lines.with(23, "y")].join("\n") });
    const hunk = (await hunksOf(repo.workspace))[1] ?? "";
    await call("git.hunk", { ...repo, action: "stage", path: "file", hunk });
    expect(repo.git("show", ":file")).toBe(lines.with(23, "y").join("\n"));
  });

  test("keep CRLF, other encodings, a file's mode and a rename", async () => {
    const text = (edit: Record<number, string>) =>
      Buffer.from(
        numbered(30)
          .map((line, index) => `${edit[index] ?? line} \xe9\r\n`)
          .join(""),
        "latin1",
      );
    const repo = await repository({ old: text({}) });
    chmodSync(join(repo.path, "old"), 0o755);
    repo.commit({});
    repo.git("mv", "old", "new");
    repo.write({ new: text({ 1: "\xff\rdiff --git a/x b/x", 25: "two" }) });
    repo.git("add", "new");
    await call("git.hunk", {
      ...repo,
      action: "unstage",
      path: "new",
      hunk: (await hunksOf(repo.workspace, true))[1] ?? "",
    });
    await call("git.hunk", { ...repo, action: "discard", path: "new", hunk: (await hunksOf(repo.workspace))[0] ?? "" });
    expect(readFileSync(join(repo.path, "new"))).toEqual(text({ 1: "\xff\rdiff --git a/x b/x" }));
    expect(repo.git("status", "--porcelain")).toBe("R  old -> new");
    expect(repo.git("ls-files", "--stage")).toMatch(/^100755/);
    await call("git.unstage", { ...repo, paths: ["new"] });
    expect(repo.git("diff", "--cached")).toBe("");
  });
});
