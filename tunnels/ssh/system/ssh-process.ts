import { PassThrough, type Readable, type Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { onExit } from "signal-exit";
import { VibexError } from "#protocol/errors.ts";
import type { ShellEnd, ShellProcess } from "../../link.ts";
import type { Settings } from "../settings.ts";
import { sessionFailure, withoutStatistics } from "./failures.ts";

const MAX_LOG_CHARACTERS = 8000;
/** A ProxyCommand or a ControlMaster can hold stderr open after ssh has gone. */
const LAST_WORDS_MS = 500;
/** For a shell to leave at the end of its input. */
const CLOSE_WAIT_MS = 5000;

export interface SshProcessOptions {
  readonly env: Record<string, string> | undefined;
  readonly reconnecting: boolean | undefined;
  /** Called when ssh prints something during the login. */
  readonly onOutput: () => void;
}

/** One `ssh … sh`. Until the login is through its stderr is ssh's own, and from then on mostly the shell's. */
export class SshProcess implements ShellProcess {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr = new PassThrough();
  /** The end of the shell. */
  readonly ended: Promise<ShellEnd>;
  /** The end of ssh. */
  readonly exited: Promise<ShellEnd>;
  readonly loggedIn: Promise<void>;
  /** The end of all that ssh has printed. */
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
      // This also gives it a session with no terminal, so Ctrl-C does not reach it and an old ssh turns to askpass.
      // A ProxyCommand may need the terminal for questions of its own.
      killDescendants: !(settings.isOn("proxycommand") && process.stdin.isTTY),
    });
    this.stdin = child.stdin.on("error", () => {});
    this.stdout = child.stdout.pipe(new PassThrough());

    const login = Promise.withResolvers<void>();
    this.loggedIn = login.promise;
    let loggedIn = false;
    // A master that persists leaves the process group, but its proxy stays in it.
    const mayPersist = settings.isOn("controlpath") && settings.isOn("controlpersist");
    this.#terminate = () => {
      const { exitCode, signalCode } = child.nodeChildProcess;
      if ((exitCode ?? signalCode) === null) (loggedIn && mayPersist ? child.nodeChildProcess : child).kill();
    };
    const cancelCleanup = onExit(this.#terminate);

    const success = successLine(settings);
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.log = (this.log + text).slice(-MAX_LOG_CHARACTERS);
      if (loggedIn) return this.#passOn(text);
      this.#unshown = (this.#unshown + text).slice(-MAX_LOG_CHARACTERS);
      const found = success.exec(this.#unshown);
      if (!found) return onOutput();
      loggedIn = true;
      this.log = this.#unshown.slice(found.index + found[0].length);
      this.#unshown = this.#unshown.slice(0, found.index);
      this.#passOn(this.log);
      login.resolve();
    });

    const exited = new Promise<number | null>((resolve) => {
      child.nodeChildProcess.once("exit", resolve).once("error", () => resolve(null));
    });
    this.ended = this.#shellEnd.promise;
    this.exited = exited.then(async (exitCode) => {
      cancelCleanup();
      await Promise.race([finished(child.stderr).catch(() => {}), sleep(LAST_WORDS_MS, undefined, { ref: false })]);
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
    return withoutStatistics(messages);
  }

  /** Once ssh carries sockets too, the shell is no longer its whole life, and its exit code cannot be learnt. */
  outliveShell(): void {
    if (this.#outlivesShell) return;
    this.#outlivesShell = true;
    const settle = async () => {
      // An end that nobody asked for may be ssh's own, and its exit tells why.
      if (!this.stdin.writableEnded) await sleep(2 * LAST_WORDS_MS, undefined, { ref: false });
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

  #passOn(text: string): void {
    // ssh's log must be read on, so a reader that has fallen behind loses some.
    if (this.stderr.writable && !this.stderr.writableNeedDrain) this.stderr.write(withoutStatistics(text));
  }
}

/** A jump host's ssh prints to the same stderr, and may have a host of the same name. */
function successLine(settings: Settings): RegExp {
  const host = RegExp.escape(settings.get("hostname") ?? "");
  const way = settings.isOn("proxyjump") ? "\\(via proxy\\)" : "";
  return new RegExp(`(Authenticated to ${host} ${way}|debug1: \\w+: master session id).*\\r*\\n`, "i");
}
