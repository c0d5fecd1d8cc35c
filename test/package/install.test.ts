import { existsSync } from "node:fs";
import { cp, mkdir, mkdtempDisposable, readdir, readFile, realpath, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { repositoryRoot } from "#test/support/folders.ts";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import { sshWorld } from "#test/support/world.ts";
import { startRegistry } from "./registry.ts";

const CHECKING_TOOLS = ["@biomejs/biome", "oxlint", "oxlint-tsgolint", "playwright-core", "testcontainers", "vitest"];

const host = shared(() => startHost());

/** A fresh clone of this working tree, and an npm that has no network and no compiler. */
const site = shared(async () => {
  await using stack = new AsyncDisposableStack();
  const home = stack.use(await mkdtempDisposable(join(tmpdir(), "vx-package-"))).path;
  const registry = stack.use(await startRegistry());
  await mkdir(join(home, "bin"));
  for (const tool of ["cc", "c++", "gcc", "g++", "make", "python3", "python"]) {
    await writeFile(join(home, "bin", tool), "#!/bin/sh\nexit 127\n", { mode: 0o755 });
  }
  const env = {
    HOME: home,
    PATH: [join(home, "bin"), dirname(process.execPath), process.env.PATH].join(delimiter),
    npm_config_registry: registry.url,
    NODEJS_ORG_MIRROR: registry.url,
  };
  await writeFile(join(home, ".npmrc"), "audit=false\nfund=false\nupdate-notifier=false\nallow-git=all\n");
  const run = (cwd: string) => execa({ cwd, env, extendEnv: false, stdin: "ignore" });

  const clone = join(home, "clone");
  const listed = await run(repositoryRoot)`git -c safe.directory=* ls-files -z --cached --others --exclude-standard`;
  for (const path of listed.stdout.split("\0").filter((path) => path && existsSync(join(repositoryRoot, path)))) {
    await cp(join(repositoryRoot, path), join(clone, path));
  }
  // Half of the bytes, and no part of making a package.
  await run(clone)`npm uninstall --package-lock-only --ignore-scripts ${CHECKING_TOOLS}`;
  await run(clone)`node --eval ${'import("./scripts/lockfile.ts").then((lockfile) => lockfile.mendLockfile())'}`;
  // The registry tars each package anew, so no recorded checksum can hold.
  const lockfile = await readFile(join(clone, "package-lock.json"), "utf8");
  await writeFile(join(clone, "package-lock.json"), lockfile.replaceAll(/"sha\d+-[^"]+"/g, '""'));
  await run(clone)`git init --quiet`;
  await run(clone)`git add --all`;
  await run(clone)`git -c user.name=test -c user.email=test@localhost commit --quiet --message=test`;
  // The install from a git URL shows that the dependencies install; once is enough.
  await symlink(await realpath(join(repositoryRoot, "node_modules")), join(clone, "node_modules"));
  const held = stack.move();
  return { home, clone, run, [Symbol.asyncDispose]: () => held.disposeAsync() };
});

async function install(name: string, spec: string): Promise<string> {
  const project = join(site().home, name);
  await mkdir(project);
  await writeFile(join(project, "package.json"), '{ "type": "module" }');
  await site().run(project)`npm install ${spec}`;
  const installed = await readdir(join(project, "node_modules"));
  for (const forDevelopment of ["esbuild", "typescript", "vitest", "ssh2"])
    expect(installed).not.toContain(forDevelopment);
  return project;
}

async function expectToWork(project: string) {
  await using world = await sshWorld({ host: host() });
  const bin = join(project, "node_modules/.bin/vibex");
  const terminal = world.client.terminalOf(bin, ["-F", world.client.configFile, "shell", world.alias]);
  await terminal.waitForText("$");
  terminal.type("kept=$((6 * 7)); echo set-$kept\r");
  await terminal.waitForText("set-42");
  host().proxy.cut();
  terminal.type("echo still-$kept\r");
  await terminal.waitForText("still-42");

  const ui = world.client.terminalOf(bin, ["-F", world.client.configFile, "ui", "--no-open"], { cols: 300 });
  await ui.waitForText("The link works once");
  const page = new URL(/http:\S+/.exec(ui.text())![0]);
  const html = await (await fetch(page)).text();
  const program = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(html)![1]!, page));
  expect([program.status, program.headers.get("content-type")]).toEqual([200, expect.stringContaining("javascript")]);
  ui.type("\x03");
  await ui.exited;

  const manual = await readFile(join(project, "node_modules/vibex-remote/docs/library.md"), "utf8");
  const target = `"${world.alias}", { configFile: ${JSON.stringify(world.client.configFile)} }`;
  const script = `${/```js\n(.*?)```/s.exec(manual)![1]!.replace('"my-host"', target)}
    // @ts-expect-error Were the types missing, these would pass as any.
    const _wrong: number = stdout;
    // @ts-expect-error The codes are a closed list, and not any string.
    const _unknown: import("vibex-remote").VibexError["code"] = "no_such_code";`;
  await writeFile(join(project, "script.ts"), script);
  const typeRoots = join(repositoryRoot, "node_modules/@types");
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    target: "esnext",
    types: ["node"],
    typeRoots: [typeRoots],
  };
  await writeFile(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["script.ts"] }));
  await execa("tsc", ["-p", project], { preferLocal: true, localDir: repositoryRoot });
  const library = await execa(process.execPath, ["script.ts"], {
    cwd: project,
    env: world.client.env,
    extendEnv: false,
  });
  expect(library.stdout).toMatch(/^Linux\n.*42 is the answer/s);
}

test("`npm pack` in a fresh clone gives a package whose command, app and typed library work", async () => {
  const { home, clone, run } = site();
  const [packed] = JSON.parse((await run(clone)`npm pack --json --pack-destination ${home}`).stdout);
  expect(packed.files.map(({ path }) => path).filter((path) => /(?<!\.d)\.tsx?$|^test\//.test(path))).toEqual([]);
  await expectToWork(await install("from-tarball", join(home, packed.filename)));
});

test("so does an install from a git URL", async () => {
  await expectToWork(await install("from-git", `git+${pathToFileURL(site().clone).href}`));
});

test("an edit to the source is built before the next run, even by two runs at once", async () => {
  const { clone, run } = site();
  const version = async () => (await run(clone)`node scripts/vibex.cjs --version`).stdout;
  expect(await version()).not.toBe("7.7.7");
  await writeFile(join(clone, "orchestrator/package/client-version.ts"), 'export const CLIENT_VERSION = "7.7.7";');
  expect(await Promise.all([version(), version()])).toEqual(["7.7.7", "7.7.7"]);
});
