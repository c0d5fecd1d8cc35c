// A stamp records the files that something was made from. Plain JavaScript, because the launcher reads it on any Node.
const { existsSync, readFileSync, statSync } = require("node:fs");
const { join } = require("node:path");

const ROOT = join(__dirname, "../..");
const BUILD_STAMP = join(ROOT, "dist", "stamp.json");

/** An installed package is built already, and has no source. */
function isCheckout() {
  return existsSync(join(ROOT, "scripts/build.ts"));
}

/** Whether every file that the build read or wrote is as it was then. */
function isBuilt() {
  try {
    /** @type {unknown} */
    const stamp = JSON.parse(readFileSync(BUILD_STAMP, "utf8"));
    return Object.entries(/** @type {object} */ (stamp)).every(([path, seen]) => fingerprint(path) === seen);
  } catch {
    return false;
  }
}

/** @param {string} path from the package's root */
function fingerprint(path) {
  const stats = statSync(`${ROOT}/${path}`, { throwIfNoEntry: false });
  return stats ? `${stats.size}:${stats.mtimeMs}` : "absent";
}

module.exports = { ROOT, BUILD_STAMP, isCheckout, isBuilt, fingerprint };
