const { existsSync } = require("node:fs");
const { join, resolve } = require("node:path");
const { ROOT, isCheckout } = require("./stamp.cjs");

/** The first long-term release of Node 24. */
const OLDEST_NODE = { major: 24, minor: 11 };

/** This Node if it is new enough, or else the one fetched on an earlier run, if any. */
function findNode() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > OLDEST_NODE.major || (major === OLDEST_NODE.major && minor >= OLDEST_NODE.minor)) return process.execPath;
  const { node, complete } = privateNode();
  return existsSync(complete) && existsSync(node) ? node : undefined;
}

/** Where a fetched Node lives: in a clone, beside the source; for an installed package, in the client's cache. */
function privateNode() {
  const folder = join(
    isCheckout() ? join(ROOT, ".cache") : userCache(),
    `node-${OLDEST_NODE.major}-${process.platform}-${process.arch}`,
  );
  return {
    folder,
    node: join(folder, process.platform === "win32" ? "node.exe" : "bin/node"),
    complete: join(folder, "complete"),
  };
}

/**
 * The client's usual cache folder, computed without dependencies. It ignores `VIBEX_HOME`, so that one downloaded Node
 * serves every home.
 */
function userCache() {
  const { VIBEX_CACHE, LOCALAPPDATA, XDG_CACHE_HOME } = process.env;
  const home = require("node:os").homedir();
  if (VIBEX_CACHE) return resolve(VIBEX_CACHE);
  if (process.platform === "win32") return join(LOCALAPPDATA || join(home, "AppData/Local"), "vibex-remote/Cache");
  if (process.platform === "darwin") return join(home, "Library/Caches/vibex-remote");
  return join(XDG_CACHE_HOME || join(home, ".cache"), "vibex-remote");
}

module.exports = { OLDEST_NODE, findNode, privateNode };
