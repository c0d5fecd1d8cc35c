import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isRunning } from "../support/processes.ts";
import { waitFor } from "../support/wait.ts";
import { failure, useLocalWorld } from "./local-world.ts";

const world = useLocalWorld({ GIT_AUTHOR_NAME: "From The Shell" });
const { call, repository } = world;

/** Two clones of one remote: ours, and a colleague's. */
async function clones() {
  const remote = world.folder();
  remote.git("init", "--bare");
  const theirs = world.folder();
  theirs.git("clone", remote.path, ".");
  theirs.commit({ file: "base\n", doomed: "base\n" });
  theirs.git("push", "-u", "origin", "main");
  const ours = world.folder();
  ours.git("clone", remote.path, ".");
  return { remote, theirs, ours: await world.adopt(ours) };
}

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(server, { host: `127.0.0.1:${(server.address() as AddressInfo).port}` });
}

describe("commits and branches", () => {
  test("commit as the user's own Git would, and the log pages through them", async () => {
    const repo = await repository({ file: "1\n" });
    await expect(call("git.commit", { ...repo, message: "x" })).rejects.toMatchObject(failure("git_nothing_staged"));
    repo.write({ file: "2\n" });
    await call("git.stage", { ...repo, paths: ["file"] });
    await call("git.commit", { ...repo, message: "Draft" });
    await call("git.commit", { ...repo, message: "--upload-pack=$(x) ü\n\n#1 stays\n", amend: true });
    const [id, parent] = repo.git("rev-list", "HEAD").split("\n");
    const page = { workspace: repo.workspace, limit: 1 };
    expect(await call("git.log", page)).toEqual({
      more: true,
      commits: [
        {
          id,
          parents: [parent],
          author: "From The Shell",
          email: "test@example.test",
          authoredAt: Number(repo.git("log", "-1", "--format=%at")) * 1000,
          refs: ["HEAD", "main"],
          subject: "--upload-pack=$(x) ü",
          body: "#1 stays",
        },
      ],
    });
    expect(await call("git.log", { ...page, skip: 1 })).toMatchObject({ more: false, commits: [{ id: parent }] });
    await expect(call("git.log", { ...page, ref: "--all" })).rejects.toMatchObject(failure("invalid_input"));
  });

  test("a hook's refusal is a failure, with or without words", async () => {
    const repo = await repository({});
    repo.write({ file: "" });
    repo.git("add", "file");
    for (const [script, detail] of [["exit 1"], ["echo lint says no; exit 1", "lint says no"], ["kill -9 $PPID"]]) {
      repo.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${script}\n` }, 0o755);
      await expect(call("git.commit", { ...repo, message: "x" })).rejects.toMatchObject(failure("git_failed", detail));
    }
    expect(repo.git("rev-list", "--count", "HEAD")).toBe("1");
  });

  test("cancelling ends the hook too, and leaves no lock", async () => {
    const repo = await repository({});
    repo.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho pid $$\nexec sleep 200\n", file: "" }, 0o755);
    repo.git("add", "file");
    const cancel = new AbortController();
    let hook = 0;
    const onProgress = ({ label }: { label: string }) => {
      hook = Number(label.split(" ")[1]);
      cancel.abort();
    };
    const commit = call("git.commit", { ...repo, message: "x" }, { signal: cancel.signal, onProgress });
    await expect(commit).rejects.toMatchObject(failure("cancelled"));
    expect(hook).toBeGreaterThan(0);
    await waitFor("the hook to end", async () => !(await isRunning(hook)));
    expect((await call("git.unstage", { ...repo, paths: ["."] })).files).toMatchObject([{ unstaged: "untracked" }]);
  });

  test("branches are made, listed, switched and deleted, and unmerged work is kept", async () => {
    const { ours } = await clones();
    expect(await call("git.switch", { ...ours, branch: "topic/ü", create: true })).toMatchObject({ branch: "topic/ü" });
    ours.commit({ file: "topic\n" });
    const branches = await call("git.branches", ours);
    expect(Object.fromEntries(branches.map(({ name, ...rest }) => [name, rest]))).toMatchObject({
      "topic/ü": { current: true, head: ours.git("rev-parse", "HEAD") },
      main: { current: false, remote: false, upstream: "origin/main" },
      "origin/main": { remote: true },
    });
    expect(branches).toHaveLength(3);
    await call("git.switch", { ...ours, branch: "main" });
    const topic = { ...ours, branch: "topic/ü" };
    await expect(call("git.delete-branch", topic)).rejects.toMatchObject(failure("git_failed", "not fully merged"));
    await call("git.delete-branch", { ...topic, force: true });
    expect(ours.git("branch")).toBe("* main");
  });
});

describe("remotes", () => {
  test("fetch, pull and push move commits, and a first push sets the upstream", async () => {
    const { remote, theirs, ours } = await clones();
    theirs.commit({ theirs: "" });
    theirs.git("push");
    ours.commit({ ours: "" });
    await expect(call("git.push", ours)).rejects.toMatchObject(failure("git_diverged"));
    expect(await call("git.fetch", ours)).toMatchObject({ upstream: "origin/main", ahead: 1, behind: 1 });
    expect(await call("git.pull", { ...ours, mode: "rebase" })).toMatchObject({ ahead: 1, behind: 0 });
    expect(await call("git.push", ours)).toMatchObject({ ahead: 0 });
    expect(remote.git("rev-parse", "main")).toBe(ours.git("rev-parse", "HEAD"));
    ours.git("switch", "-c", "topic");
    await expect(call("git.pull", ours)).rejects.toMatchObject(failure("git_no_upstream"));
    expect(await call("git.push", ours)).toMatchObject({ upstream: "origin/topic" });
    await expect(call("git.push", await repository({}))).rejects.toMatchObject(failure("git_no_upstream"));
  });

  test.for(["merge", "rebase"] as const)("conflicts in a %s are shown, resolved or given up", async (mode) => {
    const { theirs, ours } = await clones();
    theirs.git("rm", "doomed");
    theirs.commit({ file: "theirs\n" });
    theirs.git("push");
    ours.commit({ file: "ours\n", doomed: "ours\n" });
    const head = ours.git("rev-parse", "HEAD");
    await expect(call("git.pull", { ...ours, mode })).rejects.toMatchObject(failure("git_conflicts"));
    expect(await call("git.abort", ours)).toMatchObject({ operation: null, head, files: [] });
    await expect(call("git.pull", { ...ours, mode })).rejects.toMatchObject(failure("git_conflicts"));

    const conflicted = { operation: mode, files: [{ path: "doomed" }, { path: "file", conflict: "both modified" }] };
    expect(await call("git.unstage", { ...ours, paths: ["."] })).toMatchObject(conflicted);
    expect(await call("git.discard", { ...ours, paths: ["."] })).toMatchObject(conflicted);
    const [shown] = (await call("git.diff", { ...ours, paths: ["file"] })).files;
    expect(shown?.hunks[0]?.lines).toContain("+=======");
    expect(await call("git.conflict", { ...ours, path: "file" })).toEqual({
      base: "base\n",
      ours: `${ours.git("show", ":2:file")}\n`,
      theirs: `${ours.git("show", ":3:file")}\n`,
    });
    await expect(call("git.continue", ours)).rejects.toMatchObject(failure("git_conflicts"));
    const [mine, colleagues] = mode === "merge" ? (["ours", "theirs"] as const) : (["theirs", "ours"] as const);
    await call("git.resolve", { ...ours, path: "file", side: mine });
    await call("git.resolve", { ...ours, path: "doomed", side: colleagues });
    expect(await call("git.continue", ours)).toMatchObject({ operation: null, branch: "main", behind: 0, files: [] });
    expect(readFileSync(join(ours.path, "file"), "utf8")).toBe("ours\n");
    expect(existsSync(join(ours.path, "doomed"))).toBe(false);
  });

  test("a remote that wants a password fails at once, opens no prompt, and shows no password", async () => {
    await using server = await serve((_, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end());
    const repo = await repository({});
    repo.write({ ask: '#!/bin/sh\ntouch "$0.ran"\n' }, 0o755);
    repo.git("config", "core.askPass", join(repo.path, "ask"));
    repo.git("remote", "add", "origin", `http://${server.host}/x.git`);
    await expect(call("git.fetch", repo)).rejects.toMatchObject(failure("git_login_needed"));
    expect(existsSync(join(repo.path, "ask.ran"))).toBe(false);
    const error = await call("project.clone", { url: `http://me:hunter2@${server.host}/x.git` }).catch((e) => e);
    expect(error).toMatchObject(failure("git_login_needed"));
    expect(JSON.stringify(error)).not.toContain("hunter2");
  });
});

describe("cloning", () => {
  test("imports the clone, reports progress, and never writes over a folder", async () => {
    const { remote } = await clones();
    const labels: string[] = [];
    const request = { url: `file://${remote.path}`, path: "~/my code/clone" };
    const project = await call("project.clone", request, { onProgress: ({ label }) => labels.push(label) });
    expect(project).toMatchObject({ name: "clone", rootPath: join(world.client().home, "my code/clone") });
    expect(world.at(project.rootPath).git("rev-parse", "HEAD")).toBe(remote.git("rev-parse", "main"));
    expect(labels).not.toEqual([]);
    await expect(call("project.clone", request)).rejects.toMatchObject(failure("folder_taken"));
    await expect(call("project.clone", { url: "--upload-pack=x" })).rejects.toMatchObject(failure("git_failed"));
  });

  test("from a server that stalls can be cancelled, and leaves nothing", async () => {
    const cancel = new AbortController();
    await using server = await serve(() => cancel.abort());
    const parent = world.folder();
    const request = { url: `http://${server.host}/x.git`, path: join(parent.path, "x") };
    await expect(call("project.clone", request, { signal: cancel.signal })).rejects.toMatchObject(failure("cancelled"));
    await expect.poll(() => readdirSync(parent.path)).toEqual([]);
  });
});
