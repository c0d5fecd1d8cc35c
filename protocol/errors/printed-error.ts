import { type ErrorShape, VibexError } from "../errors.ts";

/** The error that a `vibex-server` command with `--json` has left among whatever else is on its stderr. */
export function printedError(stderr: string): VibexError | undefined {
  const line = stderr.split("\n").findLast((text) => text.startsWith('{"error":'));
  return line ? VibexError.fromShape((JSON.parse(line) as { error: ErrorShape }).error) : undefined;
}
