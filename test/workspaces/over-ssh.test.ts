import { afterAll, beforeAll, expect, test } from "vitest";
import { startAgent } from "../links/test-agent.ts";
import { type Host, startHost } from "../support/host.ts";
import { waitFor } from "../support/wait.ts";
import { type SshWorld, sshWorld } from "../support/world.ts";

/** Says that it has begun, and then waits to be let go. */
const GATED_HOOK = "#!/bin/sh\necho ran >>~/runs\nuntil [ -e ~/go ]; do sleep 0.1; done\n";

let host: Host;
let world: SshWorld;
const exec = (command: string) => world.account.exec(command);
const command = (words: string, ...args: string[]) => [...words.split(" "), world.alias, ...args];
const json = (words: string, ...args: string[]) => world.client.json(command(words, ...args));
const text = (words: string, ...args: string[]) => world.client.output(command(words, ...args));

async function refusal(words: string, ...args: string[]) {
  const { exitCode, stderr } = await world.client.run(["--json", ...command(words, ...args)]);
  expect(exitCode).toBe(1);
  return JSON.parse(stderr.trim().split("\n").at(-1) ?? "").error;
}

/** Runs a command, and `meanwhile` while Git is inside the hook. */
async function duringHook<Result>(hook: string, run: () => Promise<Result>, meanwhile: () => unknown) {
  await exec("rm -f go runs");
  await world.account.writeFile(hook, GATED_HOOK, { mode: 0o755 });
  const result = run();
  await waitFor("the hook", async () => (await world.account.tryExec("test -e runs")).exitCode === 0);
  await meanwhile();
  await exec("touch go");
  return result.finally(() => exec(`rm ${hook}`));
}

async function killServer() {
  await exec(`kill -KILL ${(await json("status")).pids.server}`);
}

beforeAll(async () => {
  host = await startHost();
  world = await sshWorld({ host, options: { ForwardAgent: "yes", IdentityAgent: "SSH_AUTH_SOCK" } });
  await exec(`git config --global user.name Test && git config --global user.email test@example.test &&
    git init -q -b main app && cd app && echo one >file && git add . && git commit -qm Start`);
  expect(await json("project add", "app")).toMatchObject({ name: "app", rootPath: `${world.account.home}/app` });
  await json("workspace new", "app", "root");
});

afterAll(async () => {
  await using _ = host;
  await world[Symbol.asyncDispose]();
});

test("two worktrees run terminals side by side, and Git follows each", async () => {
  for (const name of ["left", "right"]) {
    const { path } = await json("workspace new", "app", name, "--branch", name);
    await json("term new", "work", "--workspace", name, "--", "sh", "-c", `echo ${name} >>file; pwd >${name}; cat`);
    await expect.poll(() => exec(`cat ${path}/${name} || true`)).toBe(path);
  }
  expect(await text("git status", "left")).toMatch(/^On left .*\nNot staged:\n +modified +file\n +untracked +left\n$/);
  const [, hunk = ""] = /\[hunk (\w+)\]\n one\n\+right\n$/.exec(await text("git diff", "right")) ?? [];
  await json("git stage", "right", "file", "--hunk", hunk);
  const { head } = await json("git commit", "right", "-m", "Right", "-m", "Why");
  expect(
    await exec("cd app && git status --porcelain && git log -1 --format=%H%n%B right && git show right:file"),
  ).toBe(`${head}\nRight\n\nWhy\n\none\nright`);

  expect(await refusal("git discard", "left", ".")).toMatchObject({ code: "answer_needed" });
  const refused = await refusal("workspace delete", "left", "--with-worktree", "--yes");
  expect(refused).toMatchObject({ code: "workspace_in_use", detail: expect.stringContaining("untracked: left") });
  await json("workspace delete", "left", "--with-worktree", "--force");
  expect(await exec("ls vibex-worktrees/app")).toBe("right");
  expect(await json("term list")).toMatchObject([{ name: "work", state: "running" }]);
});

test("deleting a workspace but not its worktree ends its work after a question", async () => {
  const { path } = await json("workspace new", "app", "kept", "--branch", "kept");
  const { pid } = await json("term new", "idle", "--workspace", "kept");
  expect((await refusal("workspace delete", "kept")).message).toContain('terminal "idle"');
  await json("workspace delete", "kept", "--yes");
  expect(await exec(`test ! -e /proc/${pid} && ls ${path}`)).toBe("file");
});

test("notes and ignored files are not deleted without a question", async () => {
  const { path } = await json("workspace new", "app", "noted", "--branch", "noted");
  await exec(`echo .env >>app/.git/info/exclude && touch ${path}/.env`);
  await world.client.output(command("workspace notebook", "noted", "--write"), { input: "# Plan" });
  await json("workspace notebook", "noted", "--append", "- ship");
  const input = Buffer.from("café", "latin1");
  const damaged = await world.client.run(command("workspace notebook", "noted", "--write"), { input });
  expect(damaged).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("file_not_text") });
  expect(await text("workspace notebook", "noted")).toBe("# Plan\n- ship\n");
  const { code, message } = await refusal("workspace delete", "noted", "--with-worktree");
  expect([code, message]).toEqual(["answer_needed", "Delete noted with its notes and its ignored files (.env)?"]);
  await json("workspace delete", "noted", "--with-worktree", "--yes");
});

test.for([
  ["cut", () => host.proxy.cut()],
  ["killed", killServer],
] as const)("a worktree is made once when a slow checkout hook finds the link or server %s", async ([name, fault]) => {
  const make = () => json("workspace new", "app", name, "--branch", name);
  const { id, path } = await duringHook("app/.git/hooks/post-checkout", make, fault);
  expect(await exec("cat runs")).toBe("ran");
  expect(await exec(`git -C app worktree list | grep -F '[${name}]' | cut -d ' ' -f 1`)).toBe(path);
  const listed: { name: string }[] = await json("workspace list");
  expect(listed.filter((workspace) => workspace.name === name)).toMatchObject([{ id, missing: false }]);
});

test("a commit whose reply is lost happens once, and is reported", async () => {
  await exec("cd app && echo two >>file && git add file");
  const commit = () => json("git commit", "root", "-m", "Once");
  const { head } = await duringHook("app/.git/hooks/post-commit", commit, () => host.proxy.cut());
  expect(await exec("cat runs; git -C app log --format='%H %s' | grep Once")).toBe(`ran\n${head} Once`);
});

test("a clone that a crash of the server interrupts is finished, with nothing left over", async () => {
  await exec("git config --global core.hooksPath ~/hooks");
  const project = await duringHook("hooks/post-checkout", () => json("project clone", "app", "code/copy"), killServer);
  await exec("git config --global --unset core.hooksPath");
  expect(await exec("ls -A code; git -C code/copy status --porcelain")).toBe("copy");
  expect(project).toMatchObject({ name: "copy" });
});

test("a remote over SSH never waits on a prompt, and takes the forwarded agent's key", async () => {
  const owner = await host.addAccount({ password: "never asked for" });
  await owner.exec("git init -q --bare shared.git");
  await exec(`git -C app remote add origin ${owner.name}@127.0.0.1:shared.git`);
  const needsLogin = (words: string) => ({ code: "git_login_needed", detail: expect.stringContaining(words) });
  expect(await refusal("git push", "root")).toMatchObject(needsLogin("Host key verification failed"));
  await world.account.writeFile(".ssh/known_hosts", `127.0.0.1 ${await host.hostKey()}\n`);
  expect(await refusal("git push", "root")).toMatchObject(needsLogin("Permission denied"));

  await host.authorize(owner, await world.client.publicKey());
  await using agent = await startAgent(world.client.home, world.client.keyFile);
  const { head } = await world.client.json(command("git push", "root"), { env: { SSH_AUTH_SOCK: agent.socket } });
  expect(await owner.exec("git -C shared.git rev-parse main")).toBe(head);
});

test("a host with no Git says so, and works once Git is there", async () => {
  await host.exec("mv /usr/bin/git /usr/bin/git.away");
  const error = await refusal("git status", "root").finally(() => host.exec("mv /usr/bin/git.away /usr/bin/git"));
  expect(error).toMatchObject({ code: "git_missing" });
  expect(await json("git status", "root")).toMatchObject({ branch: "main" });
});
