import { posix } from "node:path";
import { type FileDiff, MAX_FILE_DIFF_BYTES } from "#protocol/contract/git.ts";
import { VibexError } from "#protocol/errors.ts";
import { type Git, literalPaths } from "./git.ts";
import { operationUnderWay } from "./git-folder.ts";

type Side = "base" | "ours" | "theirs";
type Versions = Record<Side, string | null> & Pick<FileDiff, "withheld">;

const SIDES = ["base", "ours", "theirs"] as const;
const SUBMODULE_MODE = "160000";

export async function readConflict(git: Git, path: string): Promise<Versions> {
  const none = { base: null, ours: null, theirs: null };
  const versions: Versions = { ...none };
  for (const [side, { mode, id }] of await stagesOf(git, path)) {
    if (mode === SUBMODULE_MODE) {
      versions[side] = `Subproject commit ${id}\n`;
      continue;
    }
    const { stdout, truncated } = await git.run(["cat-file", "blob", id], { truncateAt: MAX_FILE_DIFF_BYTES });
    if (stdout.includes(0)) return { ...none, withheld: "binary" };
    if (truncated) return { ...none, withheld: "too-large" };
    versions[side] = stdout.toString();
  }
  return versions;
}

export async function takeSide(git: Git, path: string, side: "ours" | "theirs"): Promise<void> {
  const entry = (await stagesOf(git, path)).get(side);
  if (!entry) {
    await git.run(["rm", "--quiet", ...literalPaths([path])]);
    return;
  }
  await git.run(["checkout", `--${side}`, ...literalPaths([path])]);
  // Use `update-index`, because for a submodule `git add` would record whatever it has checked out.
  await git.run(["update-index", "--cacheinfo", `${entry.mode},${entry.id},${posix.normalize(path)}`]);
}

export async function finishOperation(git: Git, how: "--continue" | "--abort"): Promise<void> {
  const operation = operationUnderWay(git.cwd);
  if (!operation) {
    throw new VibexError("invalid_input", "No merge, rebase, cherry-pick or revert is under way.", {
      remedy: { id: "see_git_status" },
    });
  }
  await git.run([operation, how]);
}

async function stagesOf(git: Git, path: string): Promise<Map<Side, { mode: string; id: string }>> {
  const stages = new Map<Side, { mode: string; id: string }>();
  for (const record of (await git.text(["ls-files", "-z", "--unmerged", ...literalPaths([path])])).split("\0")) {
    const [, mode = "", id = "", stage, name] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
    const side = SIDES[Number(stage) - 1];
    if (side && name === posix.normalize(path)) stages.set(side, { mode, id });
  }
  if (stages.size > 0) return stages;
  throw new VibexError("invalid_input", `${JSON.stringify(path)} has no conflict.`, {
    remedy: { id: "see_git_status" },
  });
}
