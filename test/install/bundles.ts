import { hash } from "node:crypto";
import { mkdtemp, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findBundle } from "#orchestrator/install/bundle-source.ts";
import { archiveName } from "#protocol/installation/manifest.ts";
import { createArchive, readArchive } from "#server-bundle/pack/archive.ts";
import { testCache } from "#test/support/folders.ts";

export const platform = process.arch === "arm64" ? "linux-arm64" : "linux-x64";

export function ownBundle(compat = false) {
  return findBundle({ platform, compat, cache: join(testCache, "vibex") });
}

/**
 * Makes a folder for `upgrade --bundle` under `parent`: this build under another version number.
 * `fault` names a module in ./faults, which then runs first in every process of that version.
 */
export async function makeBundle(parent: string, version: string, fault?: string): Promise<string> {
  const folder = await mkdtemp(join(parent, `bundle-${version}-`));
  const { manifest, layerPath } = await ownBundle(true);
  const layers = [];
  for (const layer of manifest.layers) {
    if (layer.name !== "app") {
      await symlink(layerPath(layer), join(folder, archiveName(layer)));
      layers.push(layer);
      continue;
    }
    const files = await readArchive(await readFile(layerPath(layer)), () => true);
    files.set("package.json", Buffer.from(JSON.stringify({ name: "vibex-server", version, type: "module" })));
    if (fault) {
      files.set("fault.js", await readFile(join(import.meta.dirname, "faults", `${fault}.js`)));
      files.set("main.js", Buffer.from(`import "./fault.js";${String(files.get("main.js"))}`));
    }
    const { contents, unpackedBytes } = await createArchive(
      Array.from(files, ([path, contents]) => ({ path, contents })),
    );
    const app = { ...layer, sha256: hash("sha256", contents), bytes: contents.length, unpackedBytes };
    await writeFile(join(folder, archiveName(app)), contents);
    layers.push(app);
  }
  await writeFile(join(folder, "manifest.json"), JSON.stringify({ ...manifest, version, layers }));
  return folder;
}
