import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { repositoryRoot, testCache } from "./folders.ts";
import { takeLock } from "./lock.ts";

/** The commit of each release. */
const RELEASES = { "0.1.0": "e92ebe8" };

/** The CLI of a release, built from this repository's history with that release's own dependencies. */
export async function releasedCli(version: keyof typeof RELEASES): Promise<string> {
  const commit = RELEASES[version];
  const folder = join(testCache, "releases", commit);
  const complete = join(folder, "complete");
  await using _lock = await takeLock(`release-${commit}`);
  if (!existsSync(complete)) {
    const git = execa({ cwd: repositoryRoot });
    if ((await git("git", ["cat-file", "-e", commit], { reject: false })).failed) {
      throw new Error(`This clone lacks commit ${commit}, which is version ${version}. Run \`git fetch --unshallow\`.`);
    }
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true });
    await git("git", ["archive", commit], { buffer: false }).pipe("tar", ["-x", "-C", folder]);
    await execa(process.execPath, ["scripts/run.cjs", "scripts/build.ts"], { cwd: folder, stdin: "ignore" });
    await writeFile(complete, "");
  }
  return join(folder, "dist", "cli", "main.js");
}
