import { lstat } from "node:fs/promises";
import { posix } from "node:path";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { readDiff } from "./diff.ts";
import { type Git, literalPaths } from "./git.ts";
import { readStatus } from "./status.ts";

const MAX_LISTED = 50;

export interface HunkRequest {
  readonly action: "stage" | "unstage" | "discard";
  readonly path: string;
  readonly hunk: string;
}

export async function stage(git: Git, paths: string[]): Promise<void> {
  await git.run(["add", "--all", ...literalPaths(paths)]);
}

export async function unstage(git: Git, paths: string[]): Promise<void> {
  const { files } = await readStatus(git, ["--untracked-files=no"]);
  const named = new Set(paths.map((path) => posix.normalize(path)));
  const oldNames = files.flatMap(({ path, from, staged }) => (staged === "renamed" && named.has(path) && from) || []);
  // Skip conflicted files, because resetting one would silently resolve it.
  const spared = files.filter(({ conflict }) => conflict).map(({ path }) => `:(exclude,literal)${path}`);
  await git.run(["reset", "--quiet", ...literalPaths([...paths, ...oldNames]), ...spared]);
}

export async function discard(git: Git, paths: string[]): Promise<void> {
  const within = literalPaths(paths);
  await git.run(["ls-files", "--error-unmatch", "--cached", "--others", "--exclude-standard", ...within]);
  const listing = ["diff-files", "-z", "--name-only", "-0", "--diff-filter=u", "--ignore-submodules", ...within];
  const { stdout: changed } = await git.run(listing);
  await git.run(["clean", "--force", "-d", "--quiet", ...within]);
  // Keep the names as bytes, since a name need not be UTF-8.
  const names = changed
    .toString("latin1")
    .split("\0")
    .filter(Boolean)
    .map((name) => Buffer.from(name, "latin1"));
  const free: Buffer[] = [];
  const blocked: Buffer[] = [];
  for (const name of names) ((await isBlocked(git, name)) ? blocked : free).push(name);
  const input = Buffer.concat(free.flatMap((name) => [name, Buffer.of(0)]));
  if (free.length > 0) await git.run(["checkout-index", "--force", "--index", "-z", "--stdin"], { input });
  if (blocked.length === 0) return;
  throw new VibexError(
    "file_exists",
    "Some files were not restored, because a folder is in the file's place, or a file is in its folder's place.",
    {
      detail: blocked.slice(0, MAX_LISTED).join("\n"),
      next: "Move or delete what is in the way, and discard again.",
    },
  );
}

export async function applyHunk(git: Git, { action, path: typed, hunk: id }: HunkRequest): Promise<void> {
  const path = posix.normalize(typed);
  const staged = action === "unstage";
  const listed = staged ? (await readStatus(git, ["--untracked-files=no"])).files : [];
  const from = listed.find((file) => file.path === path)?.from;
  const { files } = await readDiff(git, { staged, paths: from ? [path, from] : [path] });
  const file = files.find((other) => other.path === path);
  const hunk = file?.hunks.find((other) => other.id === id);
  if (!file || !hunk) throw new VibexError("hunk_stale");
  if (file.change !== "modified" && file.change !== "renamed") return { stage, unstage, discard }[action](git, [path]);
  const where = { stage: ["--cached"], unstage: ["--cached", "--reverse"], discard: ["--reverse"] }[action];
  const input = file.patchOf(hunk, action === "stage" ? "oldStart" : "newStart");
  await git.run(["apply", "--whitespace=nowarn", ...where], { input });
}

/**
 * Whether a folder is at this path, or a file is in place of one of its parents. To restore a file, Git removes
 * whatever is in its way, even if that is ignored or was not named.
 */
function isBlocked({ cwd }: Git, name: Buffer): Promise<boolean> {
  return lstat(Buffer.concat([Buffer.from(`${cwd}/`), name])).then(
    (stats) => stats.isDirectory(),
    (error: unknown) => hasCode(error, "ENOTDIR"),
  );
}
