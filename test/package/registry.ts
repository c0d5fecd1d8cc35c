import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { repositoryRoot } from "#test/support/folders.ts";
import lockfile from "../../package-lock.json" with { type: "json" };
import { startFileServer } from "./file-server.ts";

/** An npm registry on loopback that serves the packages installed in this checkout, so that an install needs no network. */
export async function startRegistry() {
  const installed = Object.keys(lockfile.packages).filter(
    (path) => path && existsSync(join(repositoryRoot, path, "package.json")),
  );
  const packages = await Promise.all(
    installed.map(async (path) => {
      const folder = join(repositoryRoot, path);
      const manifest = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
      return { folder, manifest, tarball: `/${manifest.name}/-/${basename(manifest.name)}-${manifest.version}.tgz` };
    }),
  );
  const server = await startFileServer(async (path): Promise<string | Uint8Array | undefined> => {
    const { folder } = packages.find(({ tarball }) => tarball === path) ?? {};
    // npm takes a plain tar as readily as a gzipped one, and drops the top folder whatever its name.
    const tar = [
      "-cf",
      "-",
      "--exclude",
      "*.map",
      "--exclude",
      "*.pdb",
      "--exclude",
      `${basename(folder ?? "")}/node_modules`,
      basename(folder ?? ""),
    ];
    if (folder)
      return (
        await execa("tar", tar, { cwd: dirname(folder), encoding: "buffer", maxBuffer: 1e9, stripFinalNewline: false })
      ).stdout;
    const versions = packages
      .filter(({ manifest }) => `/${manifest.name}` === path)
      .map(({ manifest, tarball }) => [manifest.version, { ...manifest, dist: { tarball: server.url + tarball } }]);
    return versions.length > 0
      ? JSON.stringify({ name: path.slice(1), versions: Object.fromEntries(versions) })
      : undefined;
  });
  return server;
}
