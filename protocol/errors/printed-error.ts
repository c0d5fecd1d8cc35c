import { type ErrorShape, VibexError } from "../errors.ts";

/** Finds the error that a `vibex-server --json` command printed, among the other lines of its stderr. */
export function printedError(stderr: string): VibexError | undefined {
  const line = stderr.split("\n").findLast((text) => text.startsWith('{"error":'));
  return line ? VibexError.fromShape((JSON.parse(line) as { error: ErrorShape }).error) : undefined;
}
