import manifest from "#package.json" with { type: "json" };
import { VibexError } from "#protocol/errors.ts";
import { type LayerFile, readArchive } from "./archive.ts";
import { download, downloadChecked, mirror } from "./download.ts";
import { ownNodeCacheKey, ownNodeFiles } from "./own-node.ts";
import { isThisMachine, type PackContext, type Recipe } from "./recipe.ts";
import { stripElf } from "./strip-elf.ts";
import { stripLocales } from "./strip-locales.ts";

const NODE_VERSION = manifest.config.nodeVersion;

/**
 * The recipe for Node. It ships the running Node if that would work on the host too, and otherwise the official build.
 */
export function runtimeRecipe(context: PackContext): Recipe {
  const own = isThisMachine(context.platform) ? ownNodeCacheKey(NODE_VERSION) : undefined;
  return {
    cacheKey: [NODE_VERSION, own],
    files: async () => (own && (await ownNodeFiles(context.downloads))) ?? officialNodeFiles(context),
  };
}

async function officialNodeFiles(context: PackContext): Promise<LayerFile[]> {
  const release = `${mirror("NODEJS_ORG_MIRROR", "https://nodejs.org/dist")}/v${NODE_VERSION}`;
  const folder = `node-v${NODE_VERSION}-${context.platform}`;
  const name = `${folder}.tar.gz`;
  const sums = await download(`${release}/SHASUMS256.txt`, context);
  const lines = sums
    .toString()
    .split("\n")
    .map((line) => line.trim().split(/\s+/));
  const sha256 = lines.find(([, listed]) => listed === name)?.[0];
  if (!sha256 || !/^[0-9a-f]{64}$/.test(sha256))
    throw new VibexError("download_corrupt", `Node's SHASUMS256.txt does not list ${name}.`);

  const paths = { node: `${folder}/bin/node`, licence: `${folder}/LICENSE` };
  const archive = await downloadChecked(`${release}/${name}`, sha256, context);
  const found = await readArchive(archive, (path) => path === paths.node || path === paths.licence);
  const [node, licence] = [found.get(paths.node), found.get(paths.licence)];
  if (!node || !licence) throw new VibexError("download_corrupt", `${name} lacks bin/node or LICENSE.`);
  return [
    // Strip only Linux's Node, because macOS kills a program that differs from its signature.
    {
      path: "bin/node",
      contents: context.platform.startsWith("linux-") ? stripLocales(stripElf(node)) : node,
      executable: true,
    },
    { path: "LICENSE", contents: licence },
  ];
}
