import { join as quoteWords } from "shlex";
import { VibexError } from "#protocol/errors.ts";
import script from "./bootstrap.sh" with { type: "text" };

export interface BootstrapRequest {
  /** One line of authorized_keys. */
  readonly publicKey: string;
  /** The account that gets the key. By default, the one that runs the script. */
  readonly user?: string;
  readonly cloudInit?: boolean;
}

/** What to paste into a host's console, or to give a new machine as its user data. */
export function bootstrapText({ publicKey, user = "", cloudInit = false }: BootstrapRequest): string {
  // Refuse control characters, because a line break could end the YAML block that holds the script.
  if (/[\p{C}\p{Zl}\p{Zp}]/u.test(user))
    throw new VibexError("invalid_input", "The user name holds a control character.");
  const values = [publicKey, user, ...(cloudInit && !user ? ["first-account"] : [])];
  // The script runs in its own shell, so that a failure does not log the user out of the console.
  const command = `sh -s -- ${quoteWords(values)} <<'VIBEX'\n${script.replace(/^#(!| shellcheck).*\n/gm, "")}VIBEX\n`;
  return cloudInit ? `#cloud-config\nruncmd:\n  - |\n${command.replace(/^(?=.)/gm, "    ")}` : command;
}
