import { PassThrough, type Readable, type Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { VibexError } from "#protocol/errors.ts";
import type { ShellEnd, ShellProcess } from "../../link.ts";
import type { Settings } from "../settings.ts";
import { sessionFailure, withoutStatistics } from "./failures.ts";

const MAX_LOG_CHARACTERS = 8000;
/** A ProxyCommand or a ControlMaster can hold stderr open after ssh has gone. */
const LAST_WORDS_MS = 500;
/** For a shell to leave at the end of its input. */
const CLOSE_WAIT_MS = 5000;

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
  readonly #stop = new AbortController();
  readonly #shellEnd = Promise.withResolvers<ShellEnd>();
  #outlivesShell = false;
  #unshown = "";

  constructor(
    args: readonly string[],
    env: Record<string, string> | undefined,
    settings: Settings,
    shared: boolean,
    onOutput: () => void,
  ) {
    const child = execa("ssh", [...args, "sh"], {
      env,
      buffer: false,
      reject: false,
      cancelSignal: this.#stop.signal,
      // This also gives it a session with no terminal, so Ctrl-C does not reach it and an old ssh turns to askpass.
      // A ProxyCommand may need the terminal for questions of its own.
      killDescendants: !(settings.isOn("proxycommand") && process.stdin.isTTY),
    });
    this.stdin = child.stdin.on("error", () => {});
    this.stdout = child.stdout.pipe(new PassThrough());

    const login = Promise.withResolvers<void>();
    this.loggedIn = login.promise;
    let loggedIn = shared;
    if (shared) login.resolve();
    const success = new RegExp(`Authenticated to ${RegExp.escape(settings.get("hostname") ?? "")} .*\\r*\\n`, "i");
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
      await Promise.race([finished(child.stderr).catch(() => {}), sleep(LAST_WORDS_MS, undefined, { ref: false })]);
      child.stderr.destroy();
      this.stderr.end();
      if (this.#stop.signal.aborted) return {};
      if (exitCode === null) return { failure: new VibexError("link_lost", "ssh was killed.") };
      const failure = exitCode === 255 ? sessionFailure(this.log, settings) : undefined;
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
    this.#stop.abort();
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
