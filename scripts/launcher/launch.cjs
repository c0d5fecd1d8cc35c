// The launcher runs on Node 20 and on Windows, before any dependency is installed. Every command passes through it, so
// it is CommonJS, which starts faster, and it loads the set-up code only when something is missing.
const { existsSync, writeSync } = require("node:fs");
const { delimiter, dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { findNode } = require("./find-node.cjs");
const { ROOT, isBuilt, isCheckout } = require("./stamp.cjs");

const CLI = join(ROOT, "dist/cli/main.js");

/** @param {string[]} args */
function launchCli(args) {
  withNode(async (node) => {
    if (isCheckout() && !isBuilt()) await require("./set-up.cjs").buildCheckout(node);
    if (!existsSync(CLI))
      throw new Error("This package was packed without its build. Run `npm pack` again, with scripts allowed.");
    if (node !== process.execPath) return require("./hand-over.cjs").handOver(node, [CLI, ...args]);
    process.argv = [node, CLI, ...args];
    // Not awaited, so that an error from the CLI is reported as its own crash and not as a set-up failure.
    void import(pathToFileURL(CLI).href);
  });
}

/**
 * @param {string} file TypeScript, from the package's root
 * @param {string[]} args
 */
function launchTask(file, args) {
  withNode(async (node) => {
    if (!isCheckout()) throw new Error("This script needs a clone of the repository.");
    await require("./set-up.cjs").installDependencies(node);
    // So that the tools it runs, which begin `#!/usr/bin/env node`, get the same Node.
    process.env.PATH = [join(ROOT, "node_modules/.bin"), dirname(node), process.env.PATH].join(delimiter);
    const hooks = pathToFileURL(join(ROOT, "scripts/text-imports.ts")).href;
    require("./hand-over.cjs").handOver(node, ["--import", hooks, join(ROOT, file), ...args]);
  });
}

/** @param {(node: string) => Promise<void>} run */
function withNode(run) {
  Promise.resolve(findNode() ?? require("./install-node.cjs").installNode())
    .then(run)
    .catch((/** @type {unknown} */ error) => {
      writeSync(2, `vibex: ${error instanceof Error ? error.message : String(error)}\n`);
      process.exitCode = 1;
    });
}

module.exports = { launchCli, launchTask };
