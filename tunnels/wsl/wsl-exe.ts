import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { VibexError } from "#protocol/errors.ts";

/** Listing asks a Windows service, which may have to start first. */
const LIST_DEADLINE_SECONDS = 20;
/** The first command may have to boot the virtual machine, the distro and its systemd. */
const START_DEADLINE_SECONDS = 60;

export interface WslTarget {
  /** Absent for the default distro. */
  readonly distro?: string;
  readonly user?: string;
}

export interface WslResult {
  readonly failed: boolean;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

/** Identical calls share one process until it has exited, so that processes do not pile up on a hung WSL. */
const calls = new Map<string, Promise<WslResult>>();

/** Runs wsl.exe until it exits or its deadline passes. */
export async function callWsl(args: readonly string[]): Promise<WslResult> {
  const key = JSON.stringify(args);
  const running = calls.get(key);
  if (running) return running;
  const child = spawnWsl(args);
  const { promise, resolve, reject } = Promise.withResolvers<WslResult>();
  calls.set(key, promise);
  // Where WSL is not installed, Windows has a stub wsl.exe that would wait for an answer on stdin.
  child.stdin.end();
  const deadline = startDeadline(args, (error) => {
    reject(error);
    killWsl(child);
  });
  const output = Promise.all([buffer(child.stdout), buffer(child.stderr)]);
  output.catch(reject);
  child.on("error", (error) => reject(cannotRun(error)));
  child.on("close", (code) => {
    clearTimeout(deadline);
    calls.delete(key);
    output.then(([stdout, stderr]) => resolve({ failed: code !== 0, stdout, stderr }), reject);
  });
  return promise;
}

/**
 * The arguments that run a program in a distro. Never `--`, which hands the line to the user's shell, and never
 * without `-d`, which may pick a utility distro.
 */
export function execArguments(distro: string, user: string | undefined, command: readonly string[]): string[] {
  for (const name of [distro, user]) {
    // wsl.exe keeps the quotes around these values, so a name that needs any cannot be passed.
    if (name !== undefined && !/^[^\s"\p{Cc}-][^\s"\p{Cc}]*$/u.test(name)) {
      throw new VibexError("target_invalid", `${JSON.stringify(name)} cannot be the name of a WSL distro or user.`, {
        remedy: { id: "name_distro" },
      });
    }
  }
  return ["-d", distro, ...(user === undefined ? [] : ["-u", user]), "--cd", "~", "--exec", ...command];
}

export function spawnWsl(args: readonly string[]): ChildProcessWithoutNullStreams {
  const file = findWsl();
  if (!file) throw new VibexError("wsl_missing", "wsl.exe is not on PATH.");
  // Old versions ignore WSL_UTF8, so unset it to get UTF-16 from every version. With warnings off, stderr carries only
  // the Linux program's output.
  const inherited = Object.entries(process.env).filter(([name]) => name.toUpperCase() !== "WSL_UTF8");
  const env = { ...Object.fromEntries(inherited), WSL_DISABLE_WARNINGS: "1" };
  // Run it in wsl.exe's own folder, because Windows cannot delete a process's working folder, and WSL's own processes
  // outlive this one.
  const child = spawn(file, args, { env, cwd: dirname(file), windowsHide: true });
  // A write to a process that has exited fails. The exit is reported instead.
  child.stdin.on("error", () => {});
  return child;
}

export function killWsl(child: ChildProcessWithoutNullStreams): void {
  child.kill("SIGKILL");
  for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
}

/** Searches PATH only. Windows would look in the working folder first, which may be an untrusted repository. */
export function findWsl(): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder.replaceAll('"', ""), "wsl.exe"))
    .find((file) => isAbsolute(file) && existsSync(file));
}

export function startDeadline(args: readonly string[], expire: (error: VibexError) => void): NodeJS.Timeout {
  const usual = args.includes("--exec") ? START_DEADLINE_SECONDS : LIST_DEADLINE_SECONDS;
  const asked = Number(process.env.VIBEX_WSL_TIMEOUT);
  const seconds = asked > 0 ? Math.min(asked, 86_400) : usual;
  const message = `\`wsl.exe ${args.join(" ")}\` did not answer within ${seconds} s.`;
  return setTimeout(() => expire(new VibexError("wsl_hung", message)), seconds * 1000);
}

export function cannotRun(cause: Error): VibexError {
  return new VibexError("wsl_failed", `wsl.exe could not be started: ${cause.message}`, { cause });
}

/** Decodes what wsl.exe itself wrote, which is UTF-16, unlike the Linux program's output. */
export function decodeWslOutput(bytes: Buffer): string {
  return new TextDecoder("utf-16le").decode(bytes).replaceAll("\r", "");
}
