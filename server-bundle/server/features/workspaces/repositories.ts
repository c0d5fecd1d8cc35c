import { mkdir, readdir, realpath, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { CallContext } from "../../core/context.ts";
import type { Environment } from "../../core/environment.ts";
import { makeId } from "../../core/ids.ts";
import { Git } from "../git/git.ts";
import { endTagged, waitForTagged } from "../git/tagged-processes.ts";
import { existingFolder, fromHome, isRepository } from "./folders.ts";

const OLDEST_GIT = { major: 2, minor: 25 };

/** The root of the repository that holds a folder. */
export async function findRepository(
  environment: Environment,
  { path, init }: { path: string; init?: boolean },
  call: CallContext,
): Promise<string> {
  const git = new Git(environment, await existingFolder(fromHome(environment.home, path)), call);
  await requireRecentGit(git);
  if (init && !(await isRepository(git.cwd))) await git.run(["init", "--quiet"]);
  try {
    return await git.text(["rev-parse", "--show-toplevel"]);
  } catch (error) {
    if (!hasCode(error, "not_a_repository")) throw error;
    throw new VibexError("not_a_repository", `${git.cwd} is not in a Git repository with a working tree.`);
  }
}

/** Clones beside the destination and renames, so that half a clone is never taken for a whole one. */
export async function cloneRepository(
  environment: Environment,
  { url: typed, path }: { url: string; path?: string },
  call: CallContext,
): Promise<string> {
  const { home } = environment;
  const git = new Git(environment, home, call);
  await requireRecentGit(git);
  const url = typed.startsWith("~/") ? fromHome(home, typed) : typed.trim();
  const named = path === undefined ? join(home, folderNameOf(url)) : fromHome(home, path);
  // Resolve symlinks first, because a folder cannot be renamed over a symlink.
  const destination = await realpath(named).catch(() => named);
  const unfinished = join(dirname(destination), `.${makeId("vibex-clone", call.key)}`);
  const removeUnfinished = (): Promise<void> => rm(unfinished, { recursive: true, force: true, maxRetries: 3 });
  if (call.isRepeat) {
    endTagged(call.key);
    await waitForTagged(call.key, call.signal);
    await removeUnfinished();
    if (await isRepository(destination)) {
      const cloned = new Git(environment, destination, call);
      const origin = await cloned.text(["config", "remote.origin.url"], { allowedExitCodes: [1] });
      if (origin === url || origin === fromHome(home, url)) return existingFolder(destination);
    }
  }
  await requireVacant(destination);
  try {
    await git.run(["clone", "--progress", "--recurse-submodules", "--", url, unfinished]);
    await rename(unfinished, destination);
  } catch (error) {
    await removeUnfinished();
    await requireVacant(destination);
    throw error;
  }
  return existingFolder(destination);
}

async function requireVacant(path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    if ((await readdir(path)).length === 0) return;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return;
    if (hasCode(error, "EACCES", "EROFS")) throw new VibexError("folder_unreadable", `${path} may not be written to.`);
    if (!hasCode(error, "ENOTDIR", "EEXIST")) throw error;
  }
  throw new VibexError("folder_taken", `There is already something at ${path}.`, {
    remedy: { id: "import_existing_repository" },
  });
}

function folderNameOf(url: string): string {
  const name = url
    .replace(/\/*(\.git)?\/*$/, "")
    .split(/[/:]/)
    .at(-1);
  if (name && name !== "." && name !== "..") return name;
  throw new VibexError("invalid_input", "The address does not end in a name.", { next: "Give a path to clone into." });
}

async function requireRecentGit(git: Git): Promise<void> {
  const version = await git.text(["version"]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if ((major - OLDEST_GIT.major || minor - OLDEST_GIT.minor) >= 0) return;
  throw new VibexError("git_missing", `The host has ${version}, which is too old.`);
}
