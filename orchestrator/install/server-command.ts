import { printedError } from "#protocol/errors/printed-error.ts";
import { VibexError } from "#protocol/errors.ts";
import type { HostShell } from "./host-shell.ts";
import commandScript from "./scripts/command.sh" with { type: "text" };

/** Longer than any wait inside a `vibex-server` command, so that the command's own error is the one reported. */
const COMMAND_SILENCE_MS = 300_000;
const NO_LAUNCHER = 99;
/** How sh reports SIGHUP, SIGINT, SIGKILL and SIGTERM. They come from outside, and say nothing against the version. */
const KILLED = [129, 130, 137, 143];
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
    silenceMs: COMMAND_SILENCE_MS,
    signal,
  });
  if (exitCode === NO_LAUNCHER) throw new VibexError("not_installed");
  const result = stdout.trimEnd().split("\n").at(-1);
  if (exitCode === 0 && result) return JSON.parse(result) as Result;

  if (KILLED.includes(exitCode)) throw new VibexError("command_killed");
  const failure = printedError(stderr);
  if (failure) throw failure;
  const detail = stderr.slice(-MAX_DETAIL_CHARACTERS);
  throw diskFull(detail) ?? new VibexError("runtime_unusable", `vibex-server ended with code ${exitCode}.`, { detail });
}

/** The error for a full disk or quota, if that is what a host's tool has complained of. */
export function diskFull(complaint: string): VibexError | undefined {
  const cause = /No space left on device/i.test(complaint)
    ? "has no space or no inodes left (ENOSPC)"
    : /quota exceeded/i.test(complaint) && "is over your quota (EDQUOT)";
  return cause ? noRoom(`The host's disk ${cause}.`, complaint) : undefined;
}

export function noRoom(message: string, detail?: string): VibexError {
  const next = "Free some space on the host, or choose another folder with `vibex connect HOST --install-dir DIR`.";
  return new VibexError("disk_full", message, { detail, next });
}
