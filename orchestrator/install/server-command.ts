import { printedError } from "#protocol/errors/printed-error.ts";
import { VibexError } from "#protocol/errors.ts";
import type { HostShell } from "./host-shell.ts";
import commandScript from "./scripts/command.sh" with { type: "text" };

/** Longer than any wait inside a `vibex-server` command, so that the command's own error is the one reported. */
const COMMAND_SILENCE_TIMEOUT_MS = 300_000;
const NO_LAUNCHER_EXIT_CODE = 99;
/** The exit codes for SIGHUP, SIGINT, SIGKILL and SIGTERM. They come from outside, so the version is not at fault. */
const KILLED_EXIT_CODES = [129, 130, 137, 143];
const MAX_DETAIL_CHARACTERS = 3_000;

/**
 * Runs a `vibex-server` command, with `payload` as its stdin, and returns the JSON that it prints.
 * Throws the command's own error, or `runtime_unusable` when it died without giving one.
 */
export async function runServerCommand<Result = unknown>(
  shell: HostShell,
  launcher: string,
  args: readonly string[],
  { payload, signal }: { payload?: Uint8Array; signal?: AbortSignal } = {},
): Promise<Result> {
  const { exitCode, stdout, stderr } = await shell.run(commandScript, {
    args: [String(payload?.length ?? ""), launcher, ...args, "--json"],
    payload: payload && (() => [payload]),
    silenceTimeoutMs: COMMAND_SILENCE_TIMEOUT_MS,
    signal,
  });
  if (exitCode === NO_LAUNCHER_EXIT_CODE) throw new VibexError("not_installed");
  const result = stdout.trimEnd().split("\n").at(-1);
  if (exitCode === 0 && result) return JSON.parse(result) as Result;

  if (KILLED_EXIT_CODES.includes(exitCode)) throw new VibexError("command_killed");
  const failure = printedError(stderr);
  if (failure) throw failure;
  const detail = stderr.slice(-MAX_DETAIL_CHARACTERS);
  throw diskFull(detail) ?? new VibexError("runtime_unusable", `vibex-server ended with code ${exitCode}.`, { detail });
}

/** The error for a full disk or quota, if that is what this stderr reports. */
export function diskFull(stderr: string): VibexError | undefined {
  const cause = /No space left on device/i.test(stderr)
    ? "has no space or no inodes left (ENOSPC)"
    : /quota exceeded/i.test(stderr) && "is over your quota (EDQUOT)";
  return cause ? diskFullError(`The host's disk ${cause}.`, stderr) : undefined;
}

export function diskFullError(message: string, detail?: string): VibexError {
  const next = "Free some space on the host, or choose another folder with `vibex connect HOST --install-dir DIR`.";
  return new VibexError("disk_full", message, { detail, next });
}
