import { type Change, type FileStatus, type GitStatus, MAX_STATUS_FILES } from "#protocol/contract/git.ts";
import type { Git } from "./git.ts";
import { operationUnderWay } from "./git-folder.ts";

const CHANGES: Record<string, Change> = {
  A: "added",
  M: "modified",
  D: "deleted",
  R: "renamed",
  C: "copied",
  T: "type-changed",
};

const CONFLICTS: Record<string, string> = {
  DD: "both deleted",
  AU: "added by us",
  UD: "deleted by them",
  UA: "added by them",
  DU: "deleted by us",
  AA: "both added",
  UU: "both modified",
};

/** How many fields come before the path, for each kind of record in porcelain version 2. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, "2": 9, u: 10, "?": 1 };

export async function readStatus(git: Git, options: string[] = []): Promise<GitStatus> {
  return parseStatus(git, await printStatus(git, options));
}

export async function printStatus(git: Git, options: string[] = []): Promise<Buffer> {
  const args = ["--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all"];
  return (await git.run([...args, ...options])).stdout;
}

export function parseStatus(git: Git, printed: Buffer): GitStatus {
  const headers = new Map<string, string>();
  const conflicts: FileStatus[] = [];
  const others: FileStatus[] = [];
  let total = 0;
  for (let start = 0; start < printed.length; ) {
    const kind = String.fromCodePoint(printed.readUInt8(start));
    let end = printed.indexOf(0, start);
    if (kind === "2") end = printed.indexOf(0, end + 1);
    if (end < 0) break;
    if (kind === "#") {
      const [, name = "", value = ""] = printed.toString("utf8", start, end).split(/^# (\S+) /);
      headers.set(name, value);
    } else if (kind in FIELDS_BEFORE_PATH) {
      total++;
      const list = kind === "u" ? conflicts : others;
      if (list.length < MAX_STATUS_FILES) list.push(parseFile(printed.toString("utf8", start, end)));
    }
    start = end + 1;
  }
  const files = [...conflicts, ...others].slice(0, MAX_STATUS_FILES);
  const header = (name: string, none?: string): string | null => {
    const value = headers.get(`branch.${name}`);
    return value === undefined || value === none ? null : value;
  };
  const [ahead = 0, behind = 0] = header("ab")?.match(/\d+/g)?.map(Number) ?? [];
  return {
    branch: header("head", "(detached)"),
    head: header("oid", "(initial)"),
    upstream: header("upstream"),
    ahead,
    behind,
    operation: operationUnderWay(git.cwd),
    files,
    omitted: total - files.length,
  };
}

function parseFile(record: string): FileStatus {
  const [line = "", from] = record.split("\0");
  const fields = line.split(" ");
  const [kind = "", codes = "", submodule = ""] = fields;
  const path = fields.slice(FIELDS_BEFORE_PATH[kind]).join(" ");
  if (kind === "?") return { path, staged: null, unstaged: "untracked" };
  const file = { path, ...(from && { from }), ...(submodule.startsWith("S") && { submodule: true as const }) };
  if (kind === "u") return { ...file, staged: null, unstaged: null, conflict: CONFLICTS[codes] ?? codes };
  return { ...file, staged: CHANGES[codes.charAt(0)] ?? null, unstaged: CHANGES[codes.charAt(1)] ?? null };
}
