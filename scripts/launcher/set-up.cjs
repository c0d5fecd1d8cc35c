const { spawnSync } = require("node:child_process");
const { lstatSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync, writeSync } = require("node:fs");
const { delimiter, dirname, join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { ROOT } = require("./stamp.cjs");

const LOCK_POLL_MS = 200;
/** No step takes this long, so an older lock is abandoned even if its pid now belongs to another process. */
const LOCK_LIMIT_MS = 30 * 60_000;

/** @param {string} node */
async function buildCheckout(node) {
  await installDependencies(node);
  if (!succeeds(node, [join(ROOT, "scripts/build.ts")])) throw new Error("The build failed.");
}

/** @param {string} node */
async function installDependencies(node) {
  // A linked node_modules is another checkout's, and `npm ci` would empty it under whoever is using it.
  const isLinked = lstatSync(join(ROOT, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLinked || hasDependencies()) return;
  await withLock(join(ROOT, ".cache/dependencies.lock"), async () => {
    if (hasDependencies()) return;
    say("Installing dependencies");
    // These options override what an enclosing `npm pack --dry-run` or NODE_ENV=production has put in the environment.
    const ci =
      "ci --ignore-scripts --include=dev --include=optional --no-dry-run --no-global --no-audit --no-fund --loglevel=error";
    const env = { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };
    const npm = process.env.npm_execpath;
    // On Windows npm is a batch file, which needs a shell.
    const installed = npm?.endsWith("npm-cli.js")
      ? succeeds(node, [npm, ...ci.split(" ")], { env })
      : succeeds(`npm ${ci}`, [], { env, shell: true });
    if (!installed) throw new Error("`npm ci` failed. Fix what it reports above, and try again.");
  });
}

/** Compares the lockfile with npm's own record of what it installed, which it writes last. */
function hasDependencies() {
  const installed = lockedPackages("node_modules/.package-lock.json");
  return Object.entries(lockedPackages("package-lock.json")).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/** @param {string} path */
function lockedPackages(path) {
  /** @type {unknown} */
  const lockfile = JSON.parse(readIfThere(join(ROOT, path)) || '{"packages":{}}');
  return /** @type {{ packages: Record<string, { version?: string, optional?: boolean }> }} */ (lockfile).packages;
}

/**
 * Runs a step under a lock file, so that two launchers never run it at once.
 * @template T
 * @param {string} lock
 * @param {() => Promise<T>} step
 */
async function withLock(lock, step) {
  mkdirSync(dirname(lock), { recursive: true });
  for (;;) {
    try {
      writeFileSync(lock, String(process.pid), { flag: "wx" });
      break;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
      if (isAbandoned(lock)) rmSync(lock, { force: true });
      else await sleep(LOCK_POLL_MS);
    }
  }
  return step().finally(() => rmSync(lock, { force: true }));
}

/** @param {string} lock */
function isAbandoned(lock) {
  const holder = Number(readIfThere(lock));
  try {
    if (holder > 0) process.kill(holder, 0);
    return holder === process.pid || Date.now() - statSync(lock).mtimeMs > LOCK_LIMIT_MS;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

/**
 * Runs a program and returns whether it succeeded. It gets no stdin and prints to stderr, because stdin and stdout
 * belong to the user's command.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
function succeeds(program, args, options) {
  return spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2], ...options }).status === 0;
}

/** @param {string} line */
function say(line) {
  writeSync(2, `vibex: ${line}\n`);
}

/** @param {string} path */
function readIfThere(path) {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "";
    throw error;
  }
}

/** @param {unknown} error */
function codeOf(error) {
  return /** @type {NodeJS.ErrnoException} */ (error).code;
}

module.exports = { buildCheckout, installDependencies, withLock, succeeds, say };
