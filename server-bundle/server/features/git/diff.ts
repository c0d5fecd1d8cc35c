import { readlink } from "node:fs/promises";
import { posix } from "node:path";
import { MAX_DIFF_BYTES } from "#protocol/contract/git.ts";
import { VibexError } from "#protocol/errors.ts";
import { type Git, literalPaths } from "./git.ts";
import { type FilePatch, parsePatch } from "./patch.ts";

export interface DiffRequest {
  readonly staged: boolean;
  readonly commit?: string;
  readonly paths: string[];
}

export interface Diff {
  readonly files: FilePatch[];
  readonly truncated: boolean;
}

const FORMAT = ["--patch", "--unified=3", "--no-color", "--no-ext-diff", "--no-textconv"];
const PREFIXES = ["--src-prefix=a/", "--dst-prefix=b/"];
/** Git calls a file over the threshold binary, and does not load it to compare lines. */
const CONFIG = ["diff.suppressBlankEmpty=false", "core.bigFileThreshold=32m"];

/**
 * Uses Git's plumbing commands, because `git diff` takes the index lock even when told not to, and follows the user's
 * display settings.
 */
export async function readDiff(git: Git, { staged, commit, paths }: DiffRequest): Promise<Diff> {
  if (commit !== undefined) {
    const id = await requireCommit(git, commit);
    const parent = await treeOf(git, `${id}^`);
    return compare(git, ["diff-tree", "-r", "--find-renames", parent, id, ...literalPaths(paths)], "oldStart");
  }
  if (staged) {
    const head = await treeOf(git, "HEAD");
    return compare(git, ["diff-index", "--cached", "--find-renames", head, ...literalPaths(paths)], "oldStart");
  }
  const [tracked, untracked] = await Promise.all([
    compare(git, ["diff-files", "--ours", ...literalPaths(paths)], "newStart"),
    untrackedAmong(git, paths),
  ]);
  let { truncated } = tracked;
  let size = sizeOf(tracked);
  for (const path of untracked) {
    if (truncated) break;
    const added = await compareWithNothing(git, path);
    tracked.files.push(...added.files.map((file) => ({ ...file, path, change: "untracked" as const })));
    size += sizeOf(added);
    truncated = added.truncated || size > MAX_DIFF_BYTES;
  }
  return { files: tracked.files, truncated };
}

export async function requireCommit(git: Git, name: string): Promise<string> {
  const id = await git.commitOf(name);
  if (id) return id;
  if (name === "HEAD") throw new VibexError("git_no_commit");
  throw new VibexError("invalid_input", `The repository has no branch, tag or commit ${JSON.stringify(name)}.`, {
    next: "Check the name. If it is on a remote, fetch first.",
  });
}

async function compare(git: Git, [command = "", ...args]: string[], anchor: "oldStart" | "newStart"): Promise<Diff> {
  const options = {
    config: CONFIG,
    truncateAt: MAX_DIFF_BYTES,
    allowedExitCodes: args.includes("--no-index") ? [1] : [],
  };
  // Git runs `git status` in each submodule, which would take that submodule's index lock without
  // `--no-optional-locks`.
  const { stdout, truncated } = await git.run(
    ["--no-optional-locks", command, ...FORMAT, ...PREFIXES, ...args],
    options,
  );
  const files = parsePatch(stdout, anchor);
  const cut = truncated ? files.pop() : undefined;
  if (cut?.withheld) files.push(cut);
  return { files, truncated };
}

async function compareWithNothing(git: Git, path: string): Promise<Diff> {
  // Build a symlink's patch here, because Git would follow a link to a folder and compare what is inside.
  const target = await readlink(posix.join(git.cwd, path)).catch(() => undefined);
  if (target === undefined) return compare(git, ["diff", "--no-index", "--", "/dev/null", `./${path}`], "newStart");
  const patch = `diff --git a/link b/link\n@@ -0,0 +1 @@\n+${target.replaceAll("\n", "\n+")}`;
  return { files: parsePatch(Buffer.from(patch), "newStart"), truncated: false };
}

function sizeOf({ files }: Diff): number {
  return files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines)).reduce((sum, line) => sum + line.length, 0);
}

/** The commit that a name stands for, or else the empty tree, whose id depends on the repository's hash algorithm. */
async function treeOf(git: Git, name: string): Promise<string> {
  return (await git.commitOf(name)) ?? git.text(["hash-object", "-t", "tree", "/dev/null"]);
}

/** Returns only paths that Git itself lists as untracked, so that none can name a file outside the repository. */
async function untrackedAmong(git: Git, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const named = new Set(paths.map((path) => posix.normalize(path)));
  const listed = await git.text(["ls-files", "-z", "--others", "--exclude-standard", ...literalPaths(paths)]);
  return listed.split("\0").filter((path) => named.has(path) && !path.endsWith("/"));
}
