const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const { mkdirSync, rmSync, writeFileSync } = require("node:fs");
const { config } = require("../../package.json");
const { OLDEST_NODE, findNode, privateNode } = require("./find-node.cjs");
const { withLock, say, succeeds } = require("./set-up.cjs");

const DOWNLOAD_TIMEOUT_MS = 15 * 60_000;

/** Installs a private Node for this package: from conda-forge if micromamba is available, otherwise from nodejs.org. */
function installNode() {
  const { folder, node, complete } = privateNode();
  const { major, minor } = OLDEST_NODE;
  return withLock(`${folder}.lock`, async () => {
    if (findNode()) return node;
    say(`Node ${process.versions.node} is too old, so Node ${major} is being installed in ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    const create = [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      folder,
      "--override-channels",
      "--channel",
      "conda-forge",
    ];
    try {
      if (!succeeds("micromamba", [...create, `nodejs>=${major}.${minor},<${major + 1}`]))
        await downloadNode(folder, node);
      if (spawnSync(node, ["--version"]).status !== 0) throw new Error("it does not run on this system");
    } catch (error) {
      rmSync(folder, { recursive: true, force: true });
      const reason =
        error instanceof Error ? (error.cause instanceof Error ? error.cause : error).message : String(error);
      throw new Error(
        `Could not get Node ${major}: ${reason}.\nInstall Node ${major}.${minor} or newer, or set NODEJS_ORG_MIRROR, and try again.`,
      );
    }
    writeFileSync(complete, "");
    return node;
  });
}

/**
 * @param {string} folder
 * @param {string} node
 */
async function downloadNode(folder, node) {
  const version = `v${config.nodeVersion}`;
  const release = `${(process.env.NODEJS_ORG_MIRROR || "https://nodejs.org/dist").replace(/\/+$/, "")}/${version}`;
  // For Windows, node.exe is published as a single file, so there is nothing to unpack.
  const isWindows = process.platform === "win32";
  const name = isWindows
    ? `win-${process.arch}/node.exe`
    : `node-${version}-${process.platform}-${process.arch}.tar.gz`;
  const sums = (await get(release, "SHASUMS256.txt")).toString().split(/\r?\n/);
  const contents = await get(release, name);
  if (!sums.includes(`${createHash("sha256").update(contents).digest("hex")}  ${name}`)) {
    throw new Error(`${name} does not match its published checksum`);
  }
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  if (isWindows) return writeFileSync(node, contents);
  const tar = spawnSync("tar", ["-xzof", "-", "--strip-components=1"], { cwd: folder, input: contents });
  if (tar.status !== 0) throw new Error(`tar could not unpack ${name}: ${tar.error?.message ?? tar.stderr.toString()}`);
}

/**
 * @param {string} release
 * @param {string} name
 */
async function get(release, name) {
  const url = new URL(`${release}/${name}`);
  // `fetch` rejects a URL that contains credentials, and its error would print the password.
  const credentials =
    url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  const response = await fetch(url.origin + url.pathname, {
    headers: credentials ? { authorization: `Basic ${credentials}` } : {},
    signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`HTTP ${response.status} for ${name}`);
  return Buffer.from(await response.arrayBuffer());
}

module.exports = { installNode };
