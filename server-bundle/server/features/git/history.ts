import type { Branch, Commit } from "#protocol/contract/git.ts";
import { VibexError } from "#protocol/errors.ts";
import { requireCommit } from "./diff.ts";
import { type Git, literalPaths } from "./git.ts";

export interface LogRequest {
  readonly ref?: string;
  readonly path?: string;
  readonly skip: number;
  readonly limit: number;
}

const COMMIT_FIELDS = ["%H", "%P", "%aN", "%aE", "%at", "%D", "%s", "%b"];
const BRANCH_FIELDS = ["refname", "symref", "HEAD", "objectname", "upstream:short", "committerdate:unix"];

export async function readLog(git: Git, request: LogRequest): Promise<{ commits: Commit[]; more: boolean }> {
  const { ref, path, skip, limit } = request;
  const start = ref === undefined ? await git.commitOf("HEAD") : await requireCommit(git, ref);
  if (!start) return { commits: [], more: false };
  const format = [`--format=${COMMIT_FIELDS.join("%x00")}`, "--decorate=short", "--encoding=UTF-8"];
  const page = [`--skip=${skip}`, `--max-count=${limit + 1}`, start, ...literalPaths(path ? [path] : [])];
  const fields = (await git.text(["log", "-z", "--no-show-signature", "--no-color", ...format, ...page])).split("\0");
  const commits: Commit[] = [];
  while (fields.length > COMMIT_FIELDS.length) {
    const [id = "", parents = "", author = "", email = "", time, refs = "", subject = "", body = ""] = fields.splice(
      0,
      COMMIT_FIELDS.length,
    );
    commits.push({
      id,
      parents: parents.split(" ").filter(Boolean),
      author,
      email,
      authoredAt: Number(time) * 1000,
      refs: refs.split(/, | -> /).filter(Boolean),
      subject,
      body: body.trimEnd(),
    });
  }
  return { commits: commits.slice(0, limit), more: commits.length > limit };
}

export async function listBranches(git: Git): Promise<Branch[]> {
  const format = `--format=${BRANCH_FIELDS.map((field) => `%(${field})`).join("%00")}`;
  const printed = await git.text(["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes"]);
  return printed.split("\n").flatMap((line) => {
    const [ref, pointsAt, mark, head = "", upstream, time] = line.split("\0");
    if (!ref || pointsAt) return [];
    return {
      name: ref.replace(/^refs\/\w+\//, ""),
      remote: ref.startsWith("refs/remotes/"),
      current: mark === "*",
      head,
      upstream: upstream || null,
      committedAt: Number(time) * 1000,
    };
  });
}

export async function requireBranchName(git: Git, name: string): Promise<void> {
  // Compare the output with the name, because Git also accepts a shorthand such as `@{-1}`, and prints what it stands
  // for.
  if ((await git.text(["check-ref-format", "--branch", name], { allowedExitCodes: [128] })) === name) return;
  throw new VibexError("invalid_input", `Git does not allow a branch named ${JSON.stringify(name)}.`, {
    next: "Leave out spaces, `..` and the characters ~ ^ : ? * [ \\.",
  });
}
