import { PassThrough, type Readable, type Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { onExit } from "signal-exit";
import { VibexError } from "#protocol/errors.ts";
import type { ShellEnd, ShellProcess } from "../../link.ts";
import type { Settings } from "../settings.ts";
import { sessionFailure, withoutVerboseLines } from "./failures.ts";

const MAX_LOG_CHARACTERS = 8000;
/** How long to wait for the rest of stderr, which a ProxyCommand or a ControlMaster can hold open after ssh exits. */
const STDERR_DRAIN_MS = 500;
/** How long a shell may take to exit once its stdin is closed. */
const CLOSE_WAIT_MS = 5000;

export interface SshProcessOptions {
  readonly env: Record<string, string> | undefined;
  readonly reconnecting: boolean | undefined;
  /** Called when ssh prints something during the login. */
  readonly onOutput: () => void;
}

/** One `ssh … sh` process. During the login, stderr carries ssh's messages. After it, mostly the shell's. */
export class SshProcess implements ShellProcess {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr = new PassThrough();
  /** Resolves when the remote shell has ended. */
  readonly ended: Promise<ShellEnd>;
  /** Resolves when the ssh process has exited. */
  readonly exited: Promise<ShellEnd>;
  readonly loggedIn: Promise<void>;
  /** The last part of what has been printed on stderr. */
  log = "";
  readonly #terminate: () => void;
  readonly #shellEnd = Promise.withResolvers<ShellEnd>();
  #isKilled = false;
  #outlivesShell = false;
  #unshown = "";

  constructor(args: readonly string[], settings: Settings, { env, reconnecting, onOutput }: SshProcessOptions) {
    const child = execa("ssh", [...args, "sh"], {
      env,
      buffer: false,
      reject: false,
      cleanup: false,
      // killDescendants also detaches ssh from the terminal, so Ctrl-C does not reach it and an old ssh uses askpass.
      // The exception is a ProxyCommand, which may need the terminal for its own questions.
      killDescendants: !(settings.isOn("proxycommand") && process.stdin.isTTY),
    });
    this.stdin = child.stdin.on("error", () => {});
    this.stdout = child.stdout.pipe(new PassThrough());

    const login = Promise.withResolvers<void>();
    this.loggedIn = login.promise;
    let loggedIn = false;
    // A ControlPersist master leaves the process group but its proxy does not, so kill only ssh and not the group.
    const mayPersist = settings.isOn("controlpath") && settings.isOn("controlpersist");
    this.#terminate = () => {
      const { exitCode, signalCode } = child.nodeChildProcess;
      if ((exitCode ?? signalCode) === null) (loggedIn && mayPersist ? child.nodeChildProcess : child).kill();
    };
    const cancelCleanup = onExit(this.#terminate);

    const success = successLine(settings);
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.log = (this.log + text).slice(-MAX_LOG_CHARACTERS);
      if (loggedIn) return this.#forwardStderr(text);
      this.#unshown = (this.#unshown + text).slice(-MAX_LOG_CHARACTERS);
      const found = success.exec(this.#unshown);
      if (!found) return onOutput();
      loggedIn = true;
      this.log = this.#unshown.slice(found.index + found[0].length);
      this.#unshown = this.#unshown.slice(0, found.index);
      this.#forwardStderr(this.log);
      login.resolve();
    });

    const exited = new Promise<number | null>((resolve) => {
      child.nodeChildProcess.once("exit", resolve).once("error", () => resolve(null));
    });
    this.ended = this.#shellEnd.promise;
    this.exited = exited.then(async (exitCode) => {
      cancelCleanup();
      await Promise.race([finished(child.stderr).catch(() => {}), sleep(STDERR_DRAIN_MS, undefined, { ref: false })]);
      child.stderr.destroy();
      this.stderr.end();
      if (this.#isKilled) return {};
      if (exitCode === null) return { failure: new VibexError("link_lost", "ssh was killed.") };
      const failure = exitCode === 255 ? sessionFailure(this.log, settings, reconnecting) : undefined;
      return failure ? { failure } : { exitCode };
    });
    void this.exited.then(this.#shellEnd.resolve);
  }

  /** What ssh has printed during the login since this was last called: banners, warnings, a proxy's messages. */
  takeMessages(): string {
    const messages = this.#unshown;
    this.#unshown = "";
    return withoutVerboseLines(messages);
  }

  /** Call once ssh also carries sockets. It then keeps running after its shell, whose exit code is no longer known. */
  outliveShell(): void {
    if (this.#outlivesShell) return;
    this.#outlivesShell = true;
    const settle = async () => {
      // If we did not close the shell, ssh itself may be failing. Wait for its exit, which gives the reason.
      if (!this.stdin.writableEnded) await sleep(2 * STDERR_DRAIN_MS, undefined, { ref: false });
      this.stderr.end();
      this.#shellEnd.resolve({});
    };
    void finished(this.stdout).then(settle, settle);
  }

  kill(): void {
    if (!this.#isKilled) this.#terminate();
    this.#isKilled = true;
    this.stdout.resume();
  }

  [Symbol.dispose](): void {
    if (!this.#outlivesShell) return this.kill();
    this.stdin.end();
    this.stdout.resume();
    setTimeout(() => this.#shellEnd.resolve({}), CLOSE_WAIT_MS).unref();
  }

  #forwardStderr(text: string): void {
    // ssh's stderr must keep being drained, so drop output if the reader has fallen behind.
    if (this.stderr.writable && !this.stderr.writableNeedDrain) this.stderr.write(withoutVerboseLines(text));
  }
}

/**
 * Matches the line in which ssh reports its login. A jump host's ssh prints to the same stderr, and its host may have
 * the same name, so behind a jump host the line must say "via proxy".
 */
function successLine(settings: Settings): RegExp {
  const host = RegExp.escape(settings.get("hostname") ?? "");
  const viaProxy = settings.isOn("proxyjump") ? "\\(via proxy\\)" : "";
  return new RegExp(`(Authenticated to ${host} ${viaProxy}|debug1: \\w+: master session id).*\\r*\\n`, "i");
}
