import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions, ShellEnd, ShellProcess } from "../link.ts";
import { defaultDistro, isDistroRunning, launchFailure } from "./distros.ts";
import { cannotRun, execArguments, killWsl, spawnWsl, startDeadline, type WslPlace } from "./wsl-exe.ts";

/** wsl.exe's own failure is -1, which Windows reports unsigned. */
const OWN_FAILURE = 0xffff_ffff;

/**
 * A link over the stdio of wsl.exe, which needs neither sshd nor WSL's networking. It has no `openSocket`: Windows
 * cannot reach a distro's Unix sockets.
 */
export async function openWslLink(target: WslPlace, { reconnecting, signal }: LinkOptions): Promise<Link> {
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

  /** Any command starts a stopped distro, so the list is asked first. */
  async function closeIfStopped(): Promise<VibexError | undefined> {
    if (await isDistroRunning(distro)) return undefined;
    return close(new VibexError("wsl_stopped", `The distro ${distro} is stopped. What ran in it has ended.`));
  }

  async function describeEnd(exitCode: number | null, killed: boolean): Promise<ShellEnd> {
    if (killed) return { failure: reason };
    if (exitCode === 0) return { exitCode };
    // A distro that stops under its shell gives an ordinary exit code.
    const failure = await closeIfStopped().catch((error: unknown) => close(VibexError.from(error)));
    if (failure) return { failure };
    if (exitCode !== null && exitCode !== OWN_FAILURE) return { exitCode };
    return { failure: close(new VibexError("link_lost", `wsl.exe ended, though ${distro} is still running.`)) };
  }

  async function startShell(giveUp?: AbortSignal): Promise<ShellProcess> {
    if (reason) throw reason;
    if (giveUp?.aborted) throw new VibexError("cancelled");
    const child = spawnWsl(args);
    const started = untilStarted(child, distro, args, giveUp);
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
  // Starting the first shell is WSL's login: it is what finds a wrong name or a broken WSL.
  let first: ShellProcess | undefined = await startShell(signal);
  return {
    kind: "wsl",
    closed: closed.promise,
    async shell() {
      const waiting = first;
      first = undefined;
      if (reason) throw reason;
      if (waiting) return waiting;
      await closeIfStopped();
      return await startShell();
    },
    async [Symbol.asyncDispose]() {
      close(new VibexError("link_lost", "The link was closed."));
      await Promise.all(shells.values());
    },
  };
}

/** Waits for `sh` to answer. Until then stdout may hold an error of wsl.exe, which is not for the caller. */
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
  const explain = () => {
    stopWatching();
    launchFailure(distro, { stdout: stdout.bytes(), stderr: stderr.bytes() }).then(reject, reject);
  };
  signal?.addEventListener("abort", cancel);
  child.on("close", explain);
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
    child.off("close", explain);
    stdout.stop();
    stderr.stop();
  }
}

/** Reads a stream for a while, and leaves it as it was found: neither flowing nor paused. */
function collect(stream: Readable, grown?: (bytes: Buffer) => void) {
  let bytes = Buffer.alloc(0);
  const read = () => {
    for (let chunk: unknown = stream.read(); Buffer.isBuffer(chunk); chunk = stream.read()) {
      bytes = Buffer.concat([bytes, chunk]);
    }
    grown?.(bytes);
  };
  stream.on("readable", read);
  return { bytes: () => bytes, stop: () => stream.off("readable", read) };
}
