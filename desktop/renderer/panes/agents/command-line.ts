import { split } from "shlex";
import { VibexError } from "#protocol/errors.ts";

export function splitCommand(text: string): string[] {
  try {
    return split(text);
  } catch (cause) {
    const next = "Close each quote, as in a shell.";
    throw new VibexError("invalid_input", "The command cannot be split into words.", { next, cause });
  }
}
