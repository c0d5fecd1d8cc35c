import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeSync } from "node:fs";
import { printable } from "#node-common/printable.ts";
import type { TerminalSize } from "#protocol/contract/terminals.ts";
import { MAX_TERMINAL_COLUMNS, MAX_TERMINAL_ROWS } from "#protocol/limits.ts";
import { LEAVE_ALTERNATE_SCREEN, RESET_MODES } from "#protocol/terminals/modes.ts";

const { stdin, stdout } = process;
const SAVE_TITLE = "\x1b[22;0t";
const RESTORE_TITLE = "\x1b[23;0t";
/** `stopTranslating` starts a process, so it is called only after this much output. */
const FLOOD_BYTES = 256 * 1024;
const BARE_LINE_FEED = /(?<!\r)\n/g;

/** The user's own terminal, while a remote one is shown on it. Its state is restored however the command ends. */
export class LocalScreen implements Disposable {
  #isTaken = false;
  #bytesUntilFlood = 0;
  #notice: { readonly draw: string; readonly erase: string } | undefined;
  readonly #restore = (): void => this[Symbol.dispose]();

  get size(): TerminalSize | undefined {
    if (!stdout.isTTY || stdout.columns < 2 || stdout.rows < 1) return undefined;
    return { cols: Math.min(stdout.columns, MAX_TERMINAL_COLUMNS), rows: Math.min(stdout.rows, MAX_TERMINAL_ROWS) };
  }

  get isTaken(): boolean {
    return this.#isTaken;
  }

  /** Moves the screen's contents into the scrollback, and switches to raw mode so that every key is passed on. */
  take(): void {
    if (this.#isTaken) return;
    this.#isTaken = true;
    this.#bytesUntilFlood = FLOOD_BYTES;
    process.on("exit", this.#restore);
    if (stdin.isTTY) stdin.setRawMode(true);
    if (stdout.isTTY) stdout.write(`${SAVE_TITLE}${"\n".repeat(Math.max(0, stdout.rows - 1))}`);
  }

  write(bytes: Uint8Array): unknown {
    if (this.#isTaken && this.#bytesUntilFlood > 0 && (this.#bytesUntilFlood -= bytes.length) <= 0) stopTranslating();
    if (this.#notice) stdout.write(this.#notice.erase);
    const hasRoom = stdout.write(stdout.isTTY ? withoutBareLineFeeds(bytes) : bytes);
    if (this.#notice) stdout.write(this.#notice.draw);
    return hasRoom || once(stdout, "drain");
  }

  /** Draws a notice in the bottom right corner, which scrolling output leaves empty. Repaint after hiding it. */
  showNotice(message: string): void {
    const { size } = this;
    if (!size || !this.#isTaken) return;
    const text = ` ${printable(message).replace(/\s+/g, " ").trim()} `.slice(0, size.cols - 1);
    const moveThere = `\x1b7\x1b[?6l\x1b[${size.rows};${size.cols - text.length}H\x1b(B\x1b[m`;
    this.hideNotice();
    this.#notice = { draw: `${moveThere}\x1b[7m${text}\x1b8`, erase: `${moveThere}\x1b[${text.length}X\x1b8` };
    stdout.write(this.#notice.draw);
  }

  hideNotice(): void {
    if (this.#notice) stdout.write(this.#notice.erase);
    this.#notice = undefined;
  }

  [Symbol.dispose](): void {
    if (!this.#isTaken) return;
    this.#isTaken = false;
    process.off("exit", this.#restore);
    try {
      if (stdout.isTTY)
        writeSync(stdout.fd, `${this.#notice?.erase ?? ""}${LEAVE_ALTERNATE_SCREEN}${RESET_MODES}${RESTORE_TITLE}`);
      if (stdin.isTTY) stdin.setRawMode(false);
    } catch {
      // Ignore the error: the terminal's window has been closed, so there is nothing to restore.
    }
    this.#notice = undefined;
  }
}

/**
 * Replaces each line feed that has no CR before it with the Index sequence. Both move down a line, but Node's raw mode
 * would turn the LF into CR LF.
 */
function withoutBareLineFeeds(bytes: Uint8Array): Uint8Array {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const replaced = text.replace(BARE_LINE_FEED, "\x1bD");
  return replaced.length === text.length ? bytes : Buffer.from(replaced, "latin1");
}

/**
 * Turns off the kernel's translation of LF to CR LF, which is the slowest step for heavy output. Leaving raw mode turns
 * it on again.
 */
function stopTranslating(): void {
  if (stdin.isTTY && process.platform !== "win32")
    spawnSync("stty", ["-opost"], { stdio: ["inherit", "ignore", "ignore"] });
}
