import { once } from "node:events";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtempDisposable, readFile, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { repositoryRoot } from "#test/support/folders.ts";
import { startNodeMirror } from "./mirrors.ts";

/** In place of the CLI: tells what it was given. */
const STAND_IN = `
const args = process.argv.slice(2);
if (args[0] === "wait") {
  process.on("SIGTERM", () => process.exit(7));
  setTimeout(() => {}, 60_000);
  console.log("waiting");
} else {
  console.error(JSON.stringify({ args, fetched: process.env.FETCHED }));
  process.stdin.pipe(process.stdout);
  process.exitCode = 3;
}`;
const AS_NODE_20 = 'Object.defineProperty(process.versions, "node", { value: "20.0.0" }); delete process.execve;';
const fetchedNode = (from: string) => `#!/bin/sh\nFETCHED=${from} exec '${process.execPath}' "$@"\n`;

/** The real launcher in a package of its own, with a mirror of Node, and with only `tar` and `gzip` on PATH. */
async function launcherPackage() {
  await using stack = new AsyncDisposableStack();
  const root = stack.use(await mkdtempDisposable(join(tmpdir(), "vx launcher-"))).path;
  const mirror = stack.use(await startNodeMirror(`${process.platform}-${process.arch}`, fetchedNode("mirror")));
  const write = async (path: string, text: string) => {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text, { mode: 0o755 });
  };
  for (const path of ["package.json", "scripts/launcher", "scripts/vibex.cjs", "scripts/run.cjs"]) {
    await cp(join(repositoryRoot, path), join(root, path), { recursive: true });
  }
  await write("dist/cli/main.js", STAND_IN);
  await write("node-20.cjs", AS_NODE_20);
  await mkdir(join(root, "bin"));
  for (const name of ["tar", "gzip", "mkdir", "cp"])
    await symlink((await execa("which", [name])).stdout, join(root, "bin", name));
  const env = {
    PATH: join(root, "bin"),
    HOME: root,
    VIBEX_CACHE: join(root, "cache"),
    NODEJS_ORG_MIRROR: mirror.url,
    npm_execpath: join(root, "npm-cli.js"),
    npm_config_registry: mirror.url,
  };
  const run = (args: string[], { old = false, input = "", script = "scripts/vibex.cjs" } = {}) =>
    execa(process.execPath, [...(old ? ["--require", "./node-20.cjs"] : []), script, ...args], {
      cwd: root,
      env,
      extendEnv: false,
      input,
      stripFinalNewline: false,
      reject: false,
    });
  const held = stack.move();
  return { root, mirror, write, run, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

describe.for([
  { node: "a new Node", old: false },
  { node: "an old Node", old: true },
])("on $node", ({ old }) => {
  test("arguments, stdio and the exit code pass exactly", async () => {
    await using launcher = await launcherPackage();
    await launcher.run([], { old });
    const args = ["a b", "", "--version", "$HOME", "é"];
    const { stdout, stderr, exitCode } = await launcher.run(args, { old, input: "in\0\r\n" });
    expect({ stdout, exitCode, args: JSON.parse(stderr).args }).toEqual({ stdout: "in\0\r\n", exitCode: 3, args });
  });

  test.for([
    { signal: "SIGTERM", ending: { exitCode: 7 } },
    { signal: "SIGHUP", ending: { signal: "SIGHUP" } },
    { signal: "SIGINT", ending: { signal: "SIGINT" } },
  ] as const)("$signal reaches the CLI, and ends the launcher as it ends the CLI", async ({ signal, ending }) => {
    await using launcher = await launcherPackage();
    const running = launcher.run(["wait"], { old });
    await once(running.stdout, "data");
    process.kill(running.pid!, signal);
    expect(await running).toMatchObject(ending);
  });
});

describe("an old Node", () => {
  test("is replaced by the official one, downloaded once however many start together", async () => {
    await using launcher = await launcherPackage();
    const runs = await Promise.all([1, 2, 3].map(() => launcher.run([], { old: true })));
    for (const run of runs)
      expect(run).toMatchObject({ stdout: "", stderr: expect.stringContaining('"fetched":"mirror"') });
    expect(launcher.mirror.requests.filter(({ path }) => path === launcher.mirror.archivePath)).toHaveLength(1);
  });

  test("is replaced through micromamba where that is on PATH", async () => {
    await using launcher = await launcherPackage();
    await launcher.write("conda-node", fetchedNode("conda"));
    await launcher.write(
      "bin/micromamba",
      '#!/bin/sh\necho chatter; mkdir -p "$5/bin"; cp "$HOME/conda-node" "$5/bin/node"\n',
    );
    expect(await launcher.run([], { old: true })).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining('"fetched":"conda"'),
    });
    expect(launcher.mirror.requests).toEqual([]);
  });

  test("is not replaced by a download that fails its checksum, and the next try starts afresh", async () => {
    await using launcher = await launcherPackage();
    const { files, archivePath } = launcher.mirror;
    const genuine = files.get(archivePath);
    files.set(archivePath, "something else");
    expect(await launcher.run([], { old: true })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/published checksum.\nInstall Node 24/),
    });
    files.set(archivePath, genuine);
    expect(await launcher.run([], { old: true })).toMatchObject({ exitCode: 3 });
  });
});

test("`npm start` with no arguments opens the desktop app", async () => {
  await using launcher = await launcherPackage();
  expect(JSON.parse((await launcher.run(["start"], { script: "scripts/run.cjs" })).stderr).args).toEqual(["desktop"]);
});

describe("in a clone", () => {
  async function clone() {
    const launcher = await launcherPackage();
    await launcher.write("package-lock.json", '{"packages":{"node_modules/a":{"version":"1.0.0"}}}');
    await launcher.write(
      "npm-cli.js",
      `import fs from "node:fs";
      fs.appendFileSync("steps", "npm\\n");
      console.log("chatter");
      fs.cpSync("package-lock.json", "node_modules/.package-lock.json");`,
    );
    await launcher.write(
      "scripts/build.ts",
      `import fs from "node:fs";
      import { BUILD_STAMP, fingerprint } from "./launcher/stamp.cjs";
      fs.appendFileSync("steps", "build\\n");
      fs.writeFileSync(BUILD_STAMP, JSON.stringify(Object.fromEntries(["source", "package-lock.json"].map((path) => [path, fingerprint(path)]))));`,
    );
    const stepsOfRun = async () => {
      await launcher.write("steps", "");
      expect(await launcher.run([])).toMatchObject({ exitCode: 3, stdout: "" });
      return (await readFile(join(launcher.root, "steps"), "utf8")).split("\n").filter(Boolean);
    };
    return { ...launcher, stepsOfRun };
  }

  test("it installs and builds only what is stale", async () => {
    await using launcher = await clone();
    expect(await launcher.stepsOfRun()).toEqual(["npm", "build"]);
    expect(await launcher.stepsOfRun()).toEqual([]);
    await launcher.write("source", "edited");
    expect(await launcher.stepsOfRun()).toEqual(["build"]);
    await launcher.write("package-lock.json", '{"packages":{"node_modules/a":{"version":"10.0.0"}}}');
    expect(await launcher.stepsOfRun()).toEqual(["npm", "build"]);
  });

  test("it never installs through a linked node_modules", async () => {
    await using launcher = await clone();
    await launcher.write("elsewhere/kept", "");
    await symlink("elsewhere", join(launcher.root, "node_modules"));
    expect(await launcher.stepsOfRun()).toEqual(["build"]);
  });

  test("a lock left by a launcher that was killed holds nothing up", async () => {
    await using launcher = await clone();
    const ended = execa("true");
    await ended;
    await launcher.write(".cache/dependencies.lock", String(ended.pid));
    expect(await launcher.stepsOfRun()).toEqual(["npm", "build"]);
    expect(existsSync(join(launcher.root, ".cache/dependencies.lock"))).toBe(false);
  });
});
