import { existsSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { hasCode } from "#protocol/errors.ts";
import type { Layout } from "./layout.ts";

/** The id of the version that this process runs. */
export function ownVersion(layout: Layout): string {
  return basename(layout.versionDir);
}

/** The id of the version that one of this machine's links names. */
export function linkedVersion(layout: Layout, link: "current" | "previous"): string | undefined {
  try {
    return basename(readlinkSync(join(layout.stateDir, link)));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

/** Points a link in the state folder at a version, in one step. */
export function linkVersion(layout: Layout, link: string, id: string): void {
  const path = join(layout.stateDir, link);
  rmSync(`${path}.new`, { force: true });
  symlinkSync(relative(dirname(path), layoutOf(layout, id).versionDir), `${path}.new`);
  renameSync(`${path}.new`, path);
}

/** The layout of another installed version on this machine. */
export function layoutOf(layout: Layout, id: string): Layout {
  const versionDir = join(dirname(layout.versionDir), id);
  return { ...layout, versionDir, launcher: join(versionDir, "vibex-server") };
}

/** The version folder that each server and keeper holds, by process id. Some of those processes may have died. */
export function versionsInUse({ stateDir }: Layout): Map<number, string> {
  const folder = join(stateDir, "in-use");
  const versions = new Map<number, string>();
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    try {
      if (/^\d+$/.test(name)) versions.set(Number(name), resolve(folder, readlinkSync(join(folder, name))));
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw error;
    }
  }
  return versions;
}

/** Keeps this process's version from being cleaned away for as long as the process lives. */
export function holdOwnVersion(layout: Layout): void {
  const link = join("in-use", String(process.pid));
  try {
    mkdirSync(join(layout.stateDir, "in-use"), { recursive: true });
    linkVersion(layout, link, ownVersion(layout));
  } catch (error) {
    // Ignore a full disk, because the user needs a terminal to free some space.
    if (!hasCode(error, "ENOSPC", "EDQUOT")) throw error;
  }
  process.once("exit", () => rmSync(join(layout.stateDir, link), { force: true }));
}
