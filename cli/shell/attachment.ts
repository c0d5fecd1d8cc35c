import type { ConnectionState } from "#client/connection/connection.ts";
import type { Runtime } from "#client/runtime.ts";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import { printable } from "#node-common/printable.ts";
import { readProcess } from "#node-common/processes/process-table.ts";
import type { Terminal, TerminalSize } from "#protocol/contract/terminals.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Cli } from "../cli.ts";
import type { TerminalHolder } from "../questions.ts";
import { Escapes } from "./escapes.ts";
import { LocalScreen } from "./local-screen.ts";

const { stdin, stdout } = process;
/** The user is told of a drop only if it lasts longer than this. */
const NOTICE_DELAY_MS = 400;
/** After piped input has ended, the output counts as finished once none has come for this long. */
const QUIET_MS = 1_000;
const PASTE_BYTES = 1024;

export interface ShellRequest {
  readonly target: string;
  readonly terminal: string;
  readonly workspace?: string;
}

/** Connects this process's keyboard and screen to a terminal on the host. */
export class Attachment implements TerminalHolder, Disposable {
  readonly session: TerminalSession;
  wasAttached = false;
  /** True if the user detached before the host had confirmed all that they typed. */
  hasUnsentInput = false;
  readonly #cli: Cli;
  readonly #runtime: Runtime;
  readonly #screen = new LocalScreen();
  readonly #escapes = new Escapes();
  #noticeTimer: NodeJS.Timeout | undefined;
  #quietTimer: NodeJS.Timeout | undefined;

  constructor(cli: Cli, runtime: Runtime, { target, terminal, workspace }: ShellRequest) {
    this.#cli = cli;
    this.#runtime = runtime;
    const show = (bytes: Uint8Array): unknown => {
      this.#quietTimer?.refresh();
      return this.#screen.write(bytes);
    };
    this.session = new TerminalSession(
      runtime,
      { terminal, workspace, create: true, size: this.#screen.size },
      {
        output: show,
        snapshot: show,
        attached: (record) => {
          if (cli.target(target).provider.isThisMachine) refuseToNest(record);
          if (!this.wasAttached) cli.signal.addEventListener("abort", () => this.session[Symbol.dispose]());
          this.wasAttached = true;
          this.#takeTerminal();
        },
        resized: (size, yours) => this.#onSize(size, yours),
      },
    );
    stdout.on("resize", this.#onResize);
    stdin.on("end", this.#onInputEnd);
    runtime.connection.on("state", this.#onState);
  }

  /**
   * Shows a message from the login. While reconnecting, it is printed in full and stays until the connection is back,
   * because the user may have to act on it, as with an approval link.
   */
  notice(text: string): void {
    if (this.#runtime.connection.state.phase !== "reconnecting") return this.#screen.showNotice(text);
    this.release();
    process.stderr.write(`${printable(text).trimEnd()}\n`);
  }

  release(): Disposable {
    if (this.#screen.isTaken) {
      this.#restoreTerminal();
      stdout.write("\n");
      this.session.repaint();
    }
    return { [Symbol.dispose]: () => this.#takeTerminal() };
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#noticeTimer);
    clearTimeout(this.#quietTimer);
    this.#runtime.connection.off("state", this.#onState);
    stdout.off("resize", this.#onResize);
    stdin.off("end", this.#onInputEnd);
    this.#cli.questions.holder = undefined;
    this.#restoreTerminal();
    this.session[Symbol.dispose]();
  }

  #takeTerminal(): void {
    if (this.#screen.isTaken) return;
    this.#cli.status.clear();
    this.#cli.status.isSuspended = true;
    this.#cli.questions.holder = this;
    this.#screen.take();
    stdin.on("data", this.#onInput).resume();
  }

  #restoreTerminal(): void {
    stdin.off("data", this.#onInput).pause();
    this.#screen[Symbol.dispose]();
  }

  async #detach(): Promise<void> {
    stdin.off("data", this.#onInput);
    this.hasUnsentInput = !(await this.session.flush());
    this.session[Symbol.dispose]();
  }

  #onSize({ cols, rows }: TerminalSize, yours: boolean): void {
    const fits = cols === this.#screen.size?.cols && rows === this.#screen.size.rows;
    if (yours || fits) this.#screen.hideNotice();
    else this.#screen.showNotice(`sized ${cols}x${rows} by another viewer; type to take over`);
  }

  readonly #onInput = (input: Buffer): void => {
    const { connection } = this.#runtime;
    const { typed, command } = this.#escapes.scan(input);
    const written = this.session.write(typed);
    // Stop reading during a large paste, so that the rest waits in the pipe instead of in memory.
    if (typed.length > PASTE_BYTES) {
      stdin.pause();
      void written.then(() => this.#screen.isTaken && stdin.resume());
    }
    if (connection.state.phase === "reconnecting") connection.reprobe();
    if (command === "reset") this.session.resetModes();
    if (command === "detach") void this.#detach();
  };

  readonly #onInputEnd = (): void => {
    this.#quietTimer = setTimeout(() => void this.#detach(), QUIET_MS);
  };

  readonly #onResize = (): void => {
    if (this.#screen.size) this.session.resize(this.#screen.size);
  };

  /** Shows the notice for a drop. It is hidden when the terminal is attached again and reports its size. */
  readonly #onState = ({ phase }: ConnectionState): void => {
    if (phase !== "reconnecting") {
      clearTimeout(this.#noticeTimer);
      this.#noticeTimer = undefined;
      return;
    }
    this.#noticeTimer ??= setTimeout(() => {
      this.#screen.showNotice("reconnecting...");
      this.session.repaint();
    }, NOTICE_DELAY_MS);
  };
}

/** Refuses to show a terminal inside itself, where its output would loop forever. */
function refuseToNest({ name, pid }: Terminal): void {
  if (readProcess(process.pid)?.session === pid)
    throw new VibexError("invalid_input", `This is terminal ${name} already.`, { next: "Name another one." });
}
