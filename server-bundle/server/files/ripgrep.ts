import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import type { Layout } from "../../layout.ts";

const MAX_COMPLAINT_LENGTH = 2000;

/** Runs ripgrep over a folder and yields its output. Leaving the loop ends it. Paths in the output begin with `./`. */
export async function* ripgrep(
  { versionDir }: Pick<Layout, "versionDir">,
  root: string,
  args: readonly string[],
  signal?: AbortSignal,
): AsyncGenerator<string, void> {
  // With no messages about unreadable files, all that is left on stderr is about the arguments. The last glob wins.
  const all = ["--no-config", "--no-messages", "--hidden", ...args, "--glob=!.git", "--", "."];
  const program = join(versionDir, "node_modules/bin/rg");
  const child = spawn(program, all, { cwd: root, stdio: ["ignore", "pipe", "pipe"], signal });
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(0, MAX_COMPLAINT_LENGTH);
  });
  const closed = once(child, "close");
  closed.catch(() => {});
  try {
    yield* child.stdout.setEncoding("utf8") as AsyncIterable<string>;
    await closed;
  } finally {
    child.kill();
  }
  if (child.signalCode) throw new VibexError("file_failed", `The search was ended by ${child.signalCode}.`);
  if (child.exitCode === 2 && complaint) {
    throw new VibexError("search_invalid", undefined, { detail: complaint.replace(/^rg: /, "").trim() });
  }
}
