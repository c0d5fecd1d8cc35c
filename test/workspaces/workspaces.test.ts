import { existsSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { entitiesOf } from "#protocol/session/projection.ts";
import { failure, type Repository, useLocalWorld } from "./local-world.ts";

const world = useLocalWorld();
const { call, repository } = world;

async function worktreeOf({ workspace: project }: Repository, name = "topic") {
  const { id, path } = await call("workspace.create", { project, name, branch: name });
  return { ...world.at(path), workspace: id };
}

const lookAt = async (id: string) => (await call("workspace.list", {})).find((other) => other.id === id);

describe("projects", () => {
  test("are found by browsing, and imported once however the path is written", async () => {
    const parent = world.folder("my code");
    parent.git("init", "app\n2");
    parent.write({ "app\n2/src/main.c": "", "plain/x": "", ".hidden/x": "", file: "" });
    symlinkSync("app\n2", join(parent.path, "link"));
    const { folders } = await call("folder.browse", { path: "~/my code" });
    expect(folders.map(({ name, isRepository }) => [name, isRepository])).toEqual([
      ["app\n2", true],
      ["link", true],
      ["plain", false],
    ]);
    const project = await call("project.add", { path: join(parent.path, "app\n2") });
    expect(project).toMatchObject({ name: "app 2", rootPath: join(parent.path, "app\n2") });
    for (const path of ["my code/link/", "~/my code/app\n2/src"])
      expect(await call("project.add", { path })).toEqual(project);

    const add = (path: string) => call("project.add", { path });
    await expect(add("my code/plain")).rejects.toMatchObject(failure("not_a_repository"));
    await expect(add("my code/file")).rejects.toMatchObject(failure("folder_missing"));
    await expect(add("nowhere")).rejects.toMatchObject(failure("folder_missing"));
    parent.git("init", "--bare", "bare");
    await expect(add("my code/bare")).rejects.toMatchObject(failure("not_a_repository"));
    expect(await call("project.add", { path: "my code/plain", init: true })).toMatchObject({ name: "plain" });
  });

  test("are cloned through a link to an empty folder", async () => {
    const [{ path: url }, { path: rootPath }] = [await repository({}), world.folder()];
    symlinkSync(rootPath, `${rootPath}-link`);
    expect(await call("project.clone", { url, path: `${rootPath}-link` })).toMatchObject({ rootPath });
  });

  test("are removed without deleting a file, and with running work only by force", async () => {
    const repo = await repository({ file: "" });
    const topic = await worktreeOf(repo);
    await call("terminal.create", { workspace: topic.workspace, name: "busy", command: ["cat"] });
    const request = { project: repo.workspace };
    await expect(call("project.remove", request)).rejects.toMatchObject(failure("workspace_in_use", '"busy"'));
    await call("project.remove", { ...request, force: true });
    expect(await lookAt(topic.workspace)).toBeUndefined();
    expect((await call("terminal.list", {})).map(({ name }) => name)).not.toContain("busy");
    expect([repo, topic].map(({ path }) => existsSync(join(path, "file")))).toEqual([true, true]);
  });
});

describe("a new workspace", () => {
  test("takes a new, an existing or a remote branch, or an existing worktree", async () => {
    const origin = await repository({ file: "" });
    origin.git("branch", "theirs");
    const clone = world.folder();
    clone.git("clone", origin.path, ".");
    const repo = await world.adopt(clone);
    const project = repo.workspace;
    repo.git("branch", "old");
    repo.commit({ later: "" });
    const byHand = join(world.folder().path, "by\nhand");
    repo.git("worktree", "add", "--detach", byHand);

    const fresh = await call("workspace.create", { project, name: "../Fix it/ü", branch: "fix/it" });
    expect(fresh.path).toBe(join(world.client().home, "vibex-worktrees", project, "Fix-it-ü"));
    expect(world.at(fresh.path).git("rev-parse", "HEAD")).toBe(repo.git("rev-parse", "main"));
    expect((await worktreeOf(repo, "old")).git("rev-parse", "HEAD")).toBe(repo.git("rev-parse", "main~"));
    expect((await worktreeOf(repo, "theirs")).git("rev-parse", "--abbrev-ref", "@{u}")).toBe("origin/theirs");
    const hiding = call("workspace.create", { project, name: "hiding", branch: "origin/main" });
    await expect(hiding).rejects.toMatchObject(failure("invalid_input"));
    expect((await call("project.targets", { project })).worktrees).toContainEqual({
      path: byHand,
      branch: null,
      workspaceId: null,
    });
    const adopted = await call("workspace.create", { project, name: "hand", worktree: byHand });
    expect(adopted).toMatchObject({ codeTarget: "worktree", path: byHand, branch: null });
    expect(entitiesOf(await call("state.get", {}), "workspaces")).toContainEqual(adopted);
  });

  test("is refused with the cause, and leaves no worktree", async () => {
    const repo = await repository({});
    const topic = await worktreeOf(repo);
    const refusals = [
      [{ name: "topic", branch: "other" }, "name_taken"],
      [{ name: "home" }, "name_taken"],
      [{ branch: "topic" }, "folder_taken"],
      [{ worktree: topic.path }, "folder_taken"],
      [{ branch: "main" }, "folder_taken"],
      [{ branch: "a..b" }, "invalid_input"],
      [{ branch: "-f" }, "invalid_input"],
      [{ branch: "x", from: "nothing" }, "invalid_input"],
      [{ worktree: (await repository({})).path }, "worktree_invalid"],
      [{ project: (await repository()).workspace, branch: "x" }, "git_no_commit"],
      [{ project: "nothing" }, "project_not_found"],
    ] as const;
    for (const [request, code] of refusals) {
      const made = call("workspace.create", { project: repo.workspace, name: "new", ...request });
      await expect(made, JSON.stringify(request)).rejects.toMatchObject(failure(code));
    }
    expect(repo.git("worktree", "list").split("\n")).toHaveLength(2);
  });

  test("is made even if the checkout hook fails, and says so", async () => {
    const repo = await repository({});
    repo.write({ ".git/hooks/post-checkout": "#!/bin/sh\necho no npm here\nexit 3\n" }, 0o755);
    const made = await call("workspace.create", { project: repo.workspace, name: "x", branch: "x" });
    expect(made).toMatchObject({ missing: false, warning: expect.stringContaining("no npm here") });
  });

  test("may share its name with another project's", async () => {
    const [first, second] = [await repository({}), await repository({})];
    for (const repo of [first, second]) await worktreeOf(repo, "twin");
    const qualified = `${second.workspace}/twin`;
    await expect(call("git.status", { workspace: "twin" })).rejects.toMatchObject(
      failure("workspace_ambiguous", qualified),
    );
    expect(await call("git.status", { workspace: qualified })).toMatchObject({ branch: "twin" });
  });
});

describe("a workspace", () => {
  test.for(["closed", "archived"] as const)("that is %s keeps its work and starts no more", async (state) => {
    const { workspace } = await worktreeOf(await repository({}));
    const start = () => call("terminal.create", { workspace, command: ["cat"] });
    const { pid } = await start();
    await call("workspace.update", { workspace, state });
    await expect(start()).rejects.toMatchObject(failure("workspace_inactive"));
    await call("workspace.update", { workspace, state: "active" });
    await start();
    expect((await call("terminal.list", { workspace }))[0]).toMatchObject({ state: "running", pid });
  });

  test("that is deleted leaves its worktree, which a new one can take up", async () => {
    const repo = await repository({});
    const topic = await worktreeOf(repo);
    topic.write({ draft: "" });
    await call("workspace.delete", topic);
    expect(await lookAt(topic.workspace)).toBeUndefined();
    expect((await call("git.status", await worktreeOf(repo))).files).toMatchObject([{ path: "draft" }]);
  });

  test("loses its worktree only when nothing is in it, or by force, and never its branch", async () => {
    const repo = await repository({ file: "1\n", ".gitignore": ".env\n" });
    const topic = await worktreeOf(repo);
    const request = { workspace: topic.workspace, withWorktree: true };
    topic.git("switch", "--detach");
    topic.commit({ orphan: "" });
    topic.write({ file: "2\n", "new/draft": "", ".env": "" });
    await call("terminal.create", { workspace: topic.workspace, name: "build", command: ["cat"] });
    const { blockers, ignored } = await call("workspace.losses", request);
    const words = [/^running: terminal "build"/, /^modified: file$/, /^untracked: new\/draft$/, /^on no branch/];
    expect(blockers).toEqual(words.map((pattern) => expect.stringMatching(pattern)));
    expect(ignored).toEqual([".env"]);
    await expect(call("workspace.delete", request)).rejects.toMatchObject(failure("workspace_in_use", "new/draft"));

    repo.git("worktree", "lock", topic.path);
    await expect(call("workspace.delete", { ...request, force: true })).rejects.toMatchObject(failure("git_locked"));
    expect(await call("terminal.list", { workspace: topic.workspace })).toMatchObject([{ state: "running" }]);
    repo.git("worktree", "unlock", topic.path);
    await call("workspace.delete", { ...request, force: true });
    const clean = await worktreeOf(repo, "clean");
    await call("workspace.delete", { ...clean, withWorktree: true });
    expect([topic, clean].map(({ path }) => existsSync(path))).toEqual([false, false]);
    expect(repo.git("branch")).toBe("  clean\n* main\n  topic");

    const root = call("workspace.delete", { ...repo, withWorktree: true, force: true });
    await expect(root).rejects.toMatchObject(failure("worktree_invalid"));
    await expect(call("workspace.delete", { workspace: "home" })).rejects.toMatchObject(failure("invalid_input"));
  });

  test("is missing once moved or removed, and can be found again or deleted", async () => {
    const repo = await repository({});
    const topic = await worktreeOf(repo);
    const moved = `${topic.path}-moved`;
    renameSync(topic.path, moved);
    expect(await lookAt(topic.workspace)).toMatchObject({ missing: true });
    await expect(call("terminal.create", { workspace: topic.workspace })).rejects.toMatchObject(
      failure("workspace_missing"),
    );
    expect(await call("workspace.relocate", { ...topic, path: moved })).toMatchObject({ missing: false, path: moved });

    renameSync(repo.path, `${repo.path}-moved`);
    await call("workspace.relocate", { ...repo, path: `${repo.path}-moved` });
    expect(await call("git.status", topic)).toMatchObject({ branch: "topic" });

    rmSync(join(moved, ".git"));
    const blind = call("workspace.delete", { ...topic, withWorktree: true });
    await expect(blind).rejects.toMatchObject(failure("worktree_invalid"));
    rmSync(moved, { recursive: true });
    await call("workspace.delete", topic);
    const again = await worktreeOf(repo);
    rmSync(again.path, { recursive: true });
    await call("workspace.delete", { ...again, withWorktree: true });
    expect(world.at(`${repo.path}-moved`).git("worktree", "list")).not.toContain(`${again.path} `);
  });

  test("on a worktree shows Files that worktree, and not the project's root", async () => {
    const repo = await repository({ shared: "root\n" });
    const { workspace, path } = await worktreeOf(repo);
    repo.write({ "only-in-root": "needle\n" });
    const { revision } = await call("file.readText", { workspace, path: "shared" });
    await call("file.writeText", { workspace, path: "shared", text: "needle\n", revision });
    expect([path, repo.path].map((top) => readFileSync(join(top, "shared"), "utf8"))).toEqual(["needle\n", "root\n"]);
    expect(await call("file.list", { workspace })).toMatchObject({ files: [".git", "shared"] });
    expect(await call("file.find", { workspace, query: "" })).toMatchObject({ files: [{ path: "shared" }] });
    const outside = call("file.readText", { workspace, path: join(repo.path, "shared") });
    await expect(outside).rejects.toMatchObject(failure("outside_workspace"));
  });

  test("whose worktree Git for Windows made says so, and its branch is not checked out twice", async () => {
    const repo = await repository({});
    const topic = await worktreeOf(repo);
    topic.write({ ".git": "gitdir: C:/code/app/.git/worktrees/topic\n" });
    repo.write({ ".git/worktrees/topic/gitdir": "C:/code/topic/.git\n" });
    const unlinked = { code: "worktree_unlinked", message: expect.stringContaining("Git for Windows") };
    await expect(call("git.status", topic)).rejects.toMatchObject(unlinked);
    await expect(call("project.add", { path: topic.path })).rejects.toMatchObject(unlinked);
    await call("workspace.delete", topic);
    const request = { project: repo.workspace, name: "again" };
    await expect(call("workspace.create", { ...request, worktree: topic.path })).rejects.toMatchObject(unlinked);
    await expect(call("workspace.create", { ...request, branch: "topic" })).rejects.toMatchObject(
      failure("folder_taken"),
    );
  });

  test("whose repository has moved says so, and is not taken for the project's root", async () => {
    const repo = await repository({});
    const topic = await worktreeOf(repo);
    for (const { path } of [repo, topic]) renameSync(path, `${path}-moved`);
    const relocated = call("workspace.relocate", { ...topic, path: `${topic.path}-moved` });
    await expect(relocated).rejects.toMatchObject(failure("worktree_unlinked"));
  });

  test("whose repository is damaged is not taken for part of one above it", async () => {
    const outer = await repository({});
    outer.git("init", "inner");
    const inner = await world.adopt(world.at(join(outer.path, "inner")));
    inner.commit({ precious: "" });
    inner.write({ ".git/HEAD": "" });
    await expect(call("git.discard", { ...inner, paths: ["."] })).rejects.toMatchObject(failure("not_a_repository"));
    expect(existsSync(join(inner.path, "precious"))).toBe(true);
  });

  test("keeps a worktree that hides another, or whose lost folder's commits are on no branch", async () => {
    const repo = await repository({ ".gitignore": "hidden/\n" });
    const topic = await worktreeOf(repo);
    const remove = () => call("workspace.delete", { ...topic, withWorktree: true });
    topic.git("worktree", "add", "hidden/inner");
    await expect(remove()).rejects.toMatchObject(failure("workspace_in_use", "hidden/inner"));
    topic.git("switch", "--detach");
    topic.commit({ orphan: "" });
    rmSync(topic.path, { recursive: true });
    await expect(remove()).rejects.toMatchObject(failure("workspace_in_use", "on no branch"));
  });

  test("is compared without writing a submodule's index", async () => {
    const [repo, library] = [await repository({}), await repository({ file: "" })];
    repo.git("submodule", "add", library.path, "library");
    utimesSync(join(repo.path, "library/file"), 1, 1);
    const index = () => statSync(join(repo.path, ".git/modules/library/index")).ino;
    const before = index();
    await call("git.diff", repo);
    expect(index()).toBe(before);
  });

  test("keeps a notebook that a stale write cannot change, and a layout", async () => {
    const { workspace } = await repository({});
    expect(await call("notebook.read", { workspace })).toEqual({ text: "", revision: 0 });
    await call("notebook.write", { workspace, text: "# Plan ü\r\n", revision: 0 });
    const stale = call("notebook.write", { workspace, text: "lost", revision: 0 });
    await expect(stale).rejects.toMatchObject(failure("notebook_conflict"));
    await call("layout.write", { workspace, layout: '{"tabs":[]}' });
    await call("workspace.update", { workspace, state: "archived" });
    expect(await call("notebook.read", { workspace })).toEqual({ text: "# Plan ü\r\n", revision: 1 });
    expect(await call("layout.read", { workspace })).toEqual({ layout: '{"tabs":[]}' });
    expect(await call("layout.read", { workspace: "home" })).toEqual({ layout: null });
  });
});
