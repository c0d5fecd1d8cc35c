import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { Call } from "#protocol/wire/callee.ts";
import type { Environment, Variables } from "../../core/environment.ts";
import { explainFailure, printedLines } from "./failures.ts";
import { requireLinked } from "./git-folder.ts";
import { endTagged, TAG_VARIABLE } from "./tagged-processes.ts";

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const PROGRESS_INTERVAL_MS = 100;
/** How long to wait for Git's pipes to close after it exits. A hook may leave a daemon behind that holds them open. */
const PIPE_GRACE_MS = 1000;

/** These would point Git at another repository, change what it prints, or open a prompt that nobody sees. */
const REMOVED_VARIABLES =
  /^(GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|DIFF_OPTS|\w+_PATHSPECS)|GPG_TTY|SSH_ASKPASS|(WAYLAND_)?DISPLAY)$/;
/** The server has no terminal, so with these whatever would ask a question fails at once. */
const UNATTENDED = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  // Failures are recognised by Git's English messages.
  LANGUAGE: "en",
};

export interface RunOptions {
  readonly input?: string | Buffer;
  readonly config?: string[];
  /** Exit codes besides 0 that do not mean failure. */
  readonly allowedExitCodes?: number[];
  /** Stops Git once it has printed this much, and returns what there is. */
  readonly truncateAt?: number;
}

export interface GitOutput {
  readonly stdout: Buffer;
  readonly exitCode: number;
  readonly truncated: boolean;
}

export type GitCall = Call & { readonly key: string };

/** The user's own Git, in one folder, for one call. */
export class Git {
  readonly cwd: string;
  readonly #environment: Environment;
  readonly #call: GitCall;

  constructor(environment: Environment, cwd: string, call: GitCall) {
    this.cwd = cwd;
    this.#environment = environment;
    this.#call = call;
  }

  /** Runs Git and returns what it prints, without the last line end. */
  async text(args: string[], options?: RunOptions): Promise<string> {
    return (await this.run(args, options)).stdout.toString().replace(/\n$/, "");
  }

  /** The commit that a name stands for, if there is one. */
  async commitOf(name: string): Promise<string | undefined> {
    return (
      (await this.text(["rev-parse", "--quiet", "--verify", `${name}^{commit}`], { allowedExitCodes: [1] })) ||
      undefined
    );
  }

  async run(
    args: string[],
    { input, config = [], allowedExitCodes = [], truncateAt }: RunOptions = {},
  ): Promise<GitOutput> {
    const { signal, key } = this.#call;
    const { file, env: login } = await this.#locate();
    signal.throwIfAborted();
    const tag = `${key}/${randomUUID()}`;
    const kept = Object.entries(login).filter(([name]) => !REMOVED_VARIABLES.test(name));
    // Git ignores a damaged `.git`, and would treat the whole folder as untracked files of a repository above it.
    const ceiling = existsSync(join(this.cwd, ".git")) && { GIT_CEILING_DIRECTORIES: dirname(this.cwd) };
    const env = { ...Object.fromEntries(kept), ...UNATTENDED, ...ceiling, [TAG_VARIABLE]: `${tag}/` };
    const child = spawn(file, [...config.flatMap((setting) => ["-c", setting]), ...args], { cwd: this.cwd, env });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    // If Git cannot be started, `close` follows with a negative exit code.
    child.on("error", (error) => stderr.push(Buffer.from(error.message)));
    const finished = exitCodeOf(child);

    let isStopped = false;
    const stop = (): void => {
      if (isStopped) return;
      isStopped = true;
      // Signalling Git alone would leave its hooks and its ssh running. But with no /proc, that is all we can do.
      endTagged(tag);
      child.kill("SIGINT");
    };
    let size = 0;
    const collectInto = (chunks: Buffer[]) => (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > (truncateAt ?? MAX_OUTPUT_BYTES)) stop();
    };
    child.stdout.on("data", collectInto(stdout));
    child.stderr.on("data", collectInto(stderr));
    this.#reportProgress(child.stderr);
    // Git may exit without reading its input.
    child.stdin.on("error", () => {}).end(input);

    signal.addEventListener("abort", stop);
    const exitCode = await finished;
    signal.removeEventListener("abort", stop);
    // A process that was just starting may have been missed the first time.
    if (signal.aborted) endTagged(tag);
    signal.throwIfAborted();
    const output = { stdout: Buffer.concat(stdout), exitCode, truncated: isStopped };
    if (output.truncated && truncateAt === undefined) {
      throw new VibexError("git_failed", `Git printed more than ${MAX_OUTPUT_BYTES / 1024 / 1024} MiB.`, {
        next: "Add generated folders to .gitignore, or run Git in a terminal.",
      });
    }
    if (output.truncated || exitCode === 0 || allowedExitCodes.includes(exitCode)) return output;
    requireLinked(this.cwd);
    throw explainFailure(args, Buffer.concat([output.stdout, ...stderr]));
  }

  async #locate(): Promise<{ file: string; env: Variables }> {
    try {
      return await this.#environment.locate("git");
    } catch (error) {
      throw hasCode(error, "command_not_found") ? new VibexError("git_missing", "The host has no Git.") : error;
    }
  }

  #reportProgress(stderr: NodeJS.ReadableStream): void {
    let quietUntil = 0;
    stderr.on("data", (chunk: Buffer) => {
      if (Date.now() < quietUntil) return;
      const line = printedLines(chunk.toString().replaceAll("\r", "\n")).at(-1);
      if (!line) return;
      quietUntil = Date.now() + PROGRESS_INTERVAL_MS;
      const [, stage, percent] = /^(?:remote: )?([^:]+): +(\d+)%/.exec(line) ?? [];
      this.#call.progress(stage ? { label: stage, fraction: Number(percent) / 100 } : { label: line.slice(0, 200) });
    });
  }
}

/** Arguments that end Git's options and name these paths literally, so that `*` and `:` have no special meaning. */
export function literalPaths(paths: readonly string[]): string[] {
  return ["--", ...paths.map((path) => `:(literal)${path}`)];
}

/** Resolves once Git has exited and its output has been read. The result is -1 if a signal ended it. */
function exitCodeOf(child: ChildProcess): Promise<number> {
  return new Promise((resolve) => {
    let grace: NodeJS.Timeout | undefined;
    child.on("exit", (code) => {
      grace = setTimeout(() => resolve(code ?? -1), PIPE_GRACE_MS);
    });
    child.on("close", (code) => {
      clearTimeout(grace);
      resolve(code ?? -1);
    });
  });
}
