import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions, ShellEnd, ShellProcess } from "../link.ts";
import { defaultDistro, isDistroRunning, launchFailure } from "./distros.ts";
import { cannotRun, execArguments, killWsl, spawnWsl, startDeadline, type WslTarget } from "./wsl-exe.ts";

/** wsl.exe exits with -1 when it fails itself, and Windows reports that as an unsigned number. */
const WSL_EXE_FAILED = 0xffff_ffff;

/**
 * A link over the stdio of wsl.exe, which needs neither sshd nor WSL's networking. It has no `openSocket`: Windows
 * cannot reach a distro's Unix sockets.
 */
export async function openWslLink(target: WslTarget, { reconnecting, signal }: LinkOptions): Promise<Link> {
  const distro = target.distro ?? (await defaultDistro());
  const args = execArguments(distro, target.user, ["/bin/sh", "-s"]);
  const closed = Promise.withResolvers<VibexError>();
  const shells = new Map<ChildProcessWithoutNullStreams, Promise<ShellEnd>>();
  let reason: VibexError | undefined;

  function close(error: VibexError): VibexError {
    reason ??= error;
    closed.resolve(reason);
    for (const child of shells.keys()) killWsl(child);
    return reason;
  }

  /** Running any command would start a stopped distro, so check the list of running distros first. */
  async function closeIfStopped(): Promise<VibexError | undefined> {
    if (await isDistroRunning(distro)) return undefined;
    return close(new VibexError("wsl_stopped", `The distro ${distro} is stopped. What ran in it has ended.`));
  }

  async function describeEnd(exitCode: number | null, killed: boolean): Promise<ShellEnd> {
    if (killed) return { failure: reason };
    if (exitCode === 0) return { exitCode };
    // If the distro is stopped while the shell runs, wsl.exe gives an ordinary exit code, so check for that.
    const failure = await closeIfStopped().catch((error: unknown) => close(VibexError.from(error)));
    if (failure) return { failure };
    if (exitCode !== null && exitCode !== WSL_EXE_FAILED) return { exitCode };
    return { failure: close(new VibexError("link_lost", `wsl.exe ended, though ${distro} is still running.`)) };
  }

  async function startShell(cancelSignal?: AbortSignal): Promise<ShellProcess> {
    if (reason) throw reason;
    if (cancelSignal?.aborted) throw new VibexError("cancelled");
    const child = spawnWsl(args);
    const started = untilStarted(child, distro, args, cancelSignal);
    const exit = new Promise<number | null>((resolve) => child.on("close", resolve));
    const ended = Promise.all([exit, started])
      .then(([exitCode]) => describeEnd(exitCode, child.killed))
      .catch((): ShellEnd => ({}))
      .finally(() => shells.delete(child));
    shells.set(child, ended);
    await started;
    const { stdin, stdout, stderr } = child;
    return { stdin, stdout, stderr, ended, [Symbol.dispose]: () => killWsl(child) };
  }

  if (reconnecting) await closeIfStopped();
  // WSL has no login, so start the first shell now: that is what detects a wrong name or a broken WSL.
  let first: ShellProcess | undefined = await startShell(signal);
  return {
    kind: "wsl",
    closed: closed.promise,
    async shell() {
      const unused = first;
      first = undefined;
      if (reason) throw reason;
      if (unused) return unused;
      await closeIfStopped();
      return await startShell();
    },
    async [Symbol.asyncDispose]() {
      close(new VibexError("link_lost", "The link was closed."));
      await Promise.all(shells.values());
    },
  };
}

/** Waits for `sh` to answer. Until then stdout may carry an error from wsl.exe, which the caller must not read. */
function untilStarted(
  child: ChildProcessWithoutNullStreams,
  distro: string,
  args: readonly string[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const marker = randomUUID();
  const stdout = collect(child.stdout, (bytes) => {
    if (bytes.includes(`${marker}\n`)) settle();
  });
  const stderr = collect(child.stderr);
  const deadline = startDeadline(args, settle);
  const cancel = () => settle(new VibexError("cancelled"));
  const rejectWithLaunchFailure = () => {
    stopWatching();
    launchFailure(distro, { stdout: stdout.bytes(), stderr: stderr.bytes() }).then(reject, reject);
  };
  signal?.addEventListener("abort", cancel);
  child.on("close", rejectWithLaunchFailure);
  child.on("error", (error) => settle(cannotRun(error)));
  child.stdin.write(`echo ${marker}\n`);
  return promise;

  function settle(failure?: VibexError): void {
    stopWatching();
    if (!failure) return resolve();
    killWsl(child);
    reject(failure);
  }

  function stopWatching(): void {
    clearTimeout(deadline);
    signal?.removeEventListener("abort", cancel);
    child.off("close", rejectWithLaunchFailure);
    stdout.stop();
    stderr.stop();
  }
}

/** Collects a stream's bytes until `stop`, which leaves the stream as it was found: neither flowing nor paused. */
function collect(stream: Readable, onBytes?: (bytes: Buffer) => void) {
  let bytes = Buffer.alloc(0);
  const read = () => {
    for (let chunk: unknown = stream.read(); Buffer.isBuffer(chunk); chunk = stream.read()) {
      bytes = Buffer.concat([bytes, chunk]);
    }
    onBytes?.(bytes);
  };
  stream.on("readable", read);
  return { bytes: () => bytes, stop: () => stream.off("readable", read) };
}
