import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { VibexError } from "#protocol/errors.ts";
import type { Layout } from "../../../host/layout.ts";

const MAX_ERROR_OUTPUT_LENGTH = 2000;
/** After a chunk of output shorter than this, `gatherMs` applies. */
const SHORT_CHUNK_LENGTH = 16_384;

interface Options {
  readonly signal?: AbortSignal;
  /** After a short chunk of output, waits this long for more to collect, or until ripgrep ends. */
  readonly gatherMs?: number;
}

/** Runs ripgrep over a folder and yields its output. Leaving the loop ends it. Paths in the output begin with `./`. */
export async function* ripgrep(
  { versionDir }: Pick<Layout, "versionDir">,
  root: string,
  args: readonly string[],
  { signal, gatherMs }: Options = {},
): AsyncGenerator<string, void> {
  // `--no-messages` hides errors about unreadable files, so anything on stderr is about the arguments. The `.git` glob
  // comes last, because the last glob wins.
  const all = ["--no-config", "--no-messages", "--hidden", ...args, "--glob=!.git", "--", "."];
  const program = join(versionDir, "node_modules/bin/rg");
  const child = spawn(program, all, { cwd: root, stdio: ["ignore", "pipe", "pipe"], signal });
  let errorOutput = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errorOutput = (errorOutput + text).slice(0, MAX_ERROR_OUTPUT_LENGTH);
  });
  const closed = once(child, "close");
  closed.catch(() => {});
  const exited = new Promise((resolve) => child.on("exit", resolve));
  try {
    for await (const output of child.stdout.setEncoding("utf8") as AsyncIterable<string>) {
      yield output;
      if (gatherMs && output.length < SHORT_CHUNK_LENGTH) await Promise.race([exited, setTimeout(gatherMs)]);
    }
    await closed;
  } finally {
    child.kill();
  }
  if (child.signalCode) throw new VibexError("file_failed", `The search was ended by ${child.signalCode}.`);
  if (child.exitCode === 2 && errorOutput) {
    throw new VibexError("search_invalid", undefined, { detail: errorOutput.replace(/^rg: /, "").trim() });
  }
}
