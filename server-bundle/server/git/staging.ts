import { posix } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import { readDiff } from "./diff.ts";
import { type Git, literally } from "./git.ts";
import { readStatus } from "./status.ts";

export interface HunkRequest {
  readonly action: "stage" | "unstage" | "discard";
  readonly path: string;
  readonly hunk: string;
}

export async function stage(git: Git, paths: string[]): Promise<void> {
  await git.run(["add", "--all", ...literally(paths)]);
}

export async function unstage(git: Git, paths: string[]): Promise<void> {
  const { files } = await readStatus(git, ["--untracked-files=no"]);
  const named = new Set(paths.map((path) => posix.normalize(path)));
  const oldNames = files.flatMap(({ path, from, staged }) => (staged === "renamed" && named.has(path) && from) || []);
  // Resetting a conflicted file would quietly resolve it.
  const spared = files.filter(({ conflict }) => conflict).map(({ path }) => `:(exclude,literal)${path}`);
  await git.run(["reset", "--quiet", ...literally([...paths, ...oldNames]), ...spared]);
}

export async function discard(git: Git, paths: string[]): Promise<void> {
  const within = literally(paths);
  await git.run(["ls-files", "--error-unmatch", "--cached", "--others", "--exclude-standard", ...within]);
  const listing = ["diff-files", "-z", "--name-only", "-0", "--diff-filter=u", "--ignore-submodules", ...within];
  const { stdout: changed } = await git.run(listing);
  await git.run(["clean", "--force", "-d", "--quiet", ...within]);
  if (changed.length > 0) await git.run(["checkout-index", "--force", "--index", "-z", "--stdin"], { input: changed });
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
  const input = file.alone(hunk, action === "stage" ? "oldStart" : "newStart");
  await git.run(["apply", "--whitespace=nowarn", ...where], { input });
}
