import { access, constants, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { MAX_BROWSED_FOLDERS } from "#protocol/contract/workspaces.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { OutputOf } from "#protocol/wire/api.ts";
import { listFolder } from "../files/list-folder.ts";

/** A path as a user types it: absolute, relative to home, or starting with `~`. */
export function fromHome(home: string, typed: string): string {
  return resolve(home, typed.replace(/^~(?=\/|$)/, "."));
}

/** Returns a folder's path with symlinks resolved, which is how Git reports paths. */
export async function existingFolder(path: string): Promise<string> {
  try {
    await access(`${path}/`, constants.R_OK | constants.X_OK);
    return await realpath(path);
  } catch (error) {
    if (hasCode(error, "EACCES", "EPERM")) throw new VibexError("folder_unreadable", `${path} may not be opened.`);
    if (!hasCode(error, "ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG")) throw error;
    throw new VibexError("folder_missing", `The host has no folder ${path}.`);
  }
}

export async function browse(typed: string, hidden: boolean): Promise<OutputOf<RemoteApi, "folder.browse">> {
  const path = await existingFolder(typed);
  const listing = await listFolder(path, "");
  const names = listing.folders.filter((name) => hidden || !name.startsWith("."));
  const shown = names.slice(0, MAX_BROWSED_FOLDERS);
  const describe = async (name: string): Promise<{ name: string; path: string; isRepository: boolean }> => ({
    name,
    path: join(path, name),
    isRepository: await isRepository(join(path, name)),
  });
  return {
    path,
    parent: path === "/" ? null : dirname(path),
    isRepository: await isRepository(path),
    folders: await Promise.all(shown.map(describe)),
    truncated: listing.truncated || shown.length < names.length,
  };
}

export function isRepository(folder: string): Promise<boolean> {
  return access(join(folder, ".git")).then(
    () => true,
    () => false,
  );
}

/** `stem`, or the first of `stem-2`, `stem-3` and so on that is not taken. */
export function firstFree(stem: string, isTaken: (name: string) => boolean): string {
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}
