import { stripVTControlCharacters } from "node:util";
import { type ErrorCode, VibexError } from "#protocol/errors.ts";

const MAX_DETAIL_BYTES = 8192;
const FINISHED_STAGE = /^(remote: )?([\w ]+: .*, done\.$|Total \d+ \(delta)/;

const KNOWN_FAILURES: readonly (readonly [RegExp, ErrorCode])[] = [
  [/No space left on device|Disk quota exceeded/, "disk_full"],
  [/Unable to create '.*\.lock': File exists/, "git_locked"],
  [/^fatal: (not a git repository|this operation must be run in a work tree)/m, "not_a_repository"],
  [/terminal prompts disabled|Authentication failed|Permission denied \(|Host key verification/, "git_login_needed"],
  [/Please tell me who you are|empty ident name/, "git_identity_missing"],
  [/^CONFLICT \(|you have unmerged files|: needs merge$/m, "git_conflicts"],
  [/^(nothing (added )?to commit|no changes added to commit)/m, "git_nothing_staged"],
  [/divergent branches|Not possible to fast-forward|\((fetch first|non-fast-forward)\)/, "git_diverged"],
  [/no tracking information|You are not currently on a branch/, "git_no_upstream"],
];

/**
 * Picks a specific error code if Git's output matches a known failure. The end of that output is always the error's
 * detail.
 */
export function explainFailure(args: readonly string[], printed: Buffer): VibexError {
  const text = printed.subarray(-MAX_DETAIL_BYTES).toString().replaceAll(":(literal)", "");
  const lines = printedLines(text).filter((line) => !FINISHED_STAGE.test(line));
  const detail = lines.join("\n");
  const code = KNOWN_FAILURES.find(([pattern]) => pattern.test(detail))?.[1];
  // Drop Git's hints, as the error code has its own advice in terms of Vibex's commands.
  if (code)
    return new VibexError(code, undefined, { detail: lines.filter((line) => !line.startsWith("hint:")).join("\n") });
  return new VibexError("git_failed", `git ${args.find((word) => !word.startsWith("-"))} failed.`, { detail });
}

/** The lines that a terminal would be left showing, without colours or the passwords in addresses. */
export function printedLines(text: string): string[] {
  return stripVTControlCharacters(text)
    .replaceAll(/(https?:\/\/)[^\s/]+@/g, "$1")
    .split("\n")
    .map((line) => line.trimEnd().split("\r").at(-1) ?? "")
    .filter(Boolean);
}
