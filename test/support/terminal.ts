import { Unicode11Addon } from "@xterm/addon-unicode11";
import xterm from "@xterm/headless";
import { type IPty, spawn } from "node-pty";
import { type WaitOptions, waitFor } from "./wait.ts";

export interface TerminalOptions {
  readonly cols?: number;
  readonly rows?: number;
  readonly cwd?: string;
  readonly env?: Record<string, string | undefined>;
}

/** A real terminal reads little faster than it draws. */
const undrawnLimit = 256 * 1024;

/** A program in a real PTY, shown on an emulator that answers its queries as a user's terminal would. */
export class TestTerminal implements AsyncDisposable {
  readonly pty: IPty;
  /** For whatever this class does not cover: `screen.modes`, `screen.buffer.active.type`, the cursor. */
  readonly screen: xterm.Terminal;
  /** Resolves once the program has ended and all of its output is on the screen. */
  readonly exited: Promise<{ exitCode: number; signal?: number }>;
  /** All that the program has written, escape sequences included. */
  raw = "";
  #undrawn = 0;
  #running = true;
  #settled = false;

  constructor(file: string, args: readonly string[], { cols = 80, rows = 24, cwd, env }: TerminalOptions = {}) {
    this.screen = new xterm.Terminal({ cols, rows, scrollback: 20_000, allowProposedApi: true });
    this.screen.loadAddon(new Unicode11Addon());
    this.screen.unicode.activeVersion = "11";
    this.pty = spawn(file, [...args], { name: "xterm-256color", cols, rows, cwd, env });
    this.pty.onData((data) => {
      this.raw += data;
      this.#undrawn += data.length;
      if (this.#undrawn > undrawnLimit) this.pty.pause();
      this.screen.write(data, () => {
        this.#undrawn -= data.length;
        if (this.#undrawn <= undrawnLimit) this.pty.resume();
      });
    });
    this.screen.onData((answer) => this.type(answer));
    this.exited = new Promise((resolve) => {
      this.pty.onExit((end) => {
        this.#running = false;
        this.screen.write("", () => {
          this.#settled = true;
          resolve(end);
        });
      });
    });
  }

  /** Enter is `\r`. */
  type(keys: string): void {
    if (this.#running) this.pty.write(keys);
  }

  resize(cols: number, rows: number): void {
    this.screen.resize(cols, rows);
    this.pty.resize(cols, rows);
  }

  /** The screen as text, with wrapped lines joined and trailing blanks dropped. */
  text({ scrollback = false } = {}): string {
    const buffer = this.screen.buffer.active;
    let text = "";
    for (let row = scrollback ? 0 : buffer.baseY; row < buffer.length; row++) {
      const continues = buffer.getLine(row + 1)?.isWrapped;
      const line = buffer.getLine(row)?.translateToString(true) ?? "";
      text += continues ? line : `${line.trimEnd()}\n`;
    }
    return text.trimEnd();
  }

  /** Every visible cell by row and column, in a form that `toEqual` can compare. */
  cells() {
    const buffer = this.screen.buffer.active;
    return Array.from({ length: this.screen.rows }, (_, row) => {
      const line = buffer.getLine(buffer.baseY + row);
      return Array.from({ length: this.screen.cols }, (_, column) => describeCell(line?.getCell(column)));
    });
  }

  /** Resolves with the text once it matches. Fails at once, showing the screen, if the program ends first. */
  waitForText(wanted: string | RegExp, options: WaitOptions & { scrollback?: boolean } = {}): Promise<string> {
    const check = () => {
      const text = this.text(options);
      if (typeof wanted === "string" ? text.includes(wanted) : text.search(wanted) >= 0) return text;
      if (this.#settled) throw new Error(`The program ended without showing ${String(wanted)}:\n${text}`);
      return undefined;
    };
    return waitFor(`${String(wanted)} on the screen`, check, { evidence: () => this.text(), ...options });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#running) this.pty.kill("SIGKILL");
    await this.exited;
  }
}

const styles = ["isBold", "isDim", "isItalic", "isUnderline", "isBlink", "isInverse", "isStrikethrough"] as const;

function describeCell(cell: xterm.IBufferCell | undefined) {
  if (!cell) return undefined;
  return {
    // A cell that was never written looks the same as a space.
    text: cell.getChars() || " ",
    width: cell.getWidth(),
    foreground: describeColor(cell.isFgRGB(), cell.getFgColor()),
    background: describeColor(cell.isBgRGB(), cell.getBgColor()),
    styles: styles.filter((style) => cell[style]()),
  };
}

/** `#rrggbb`, a number in the palette, or -1 for the default. */
function describeColor(isRgb: boolean, color: number): string | number {
  return isRgb ? `#${color.toString(16).padStart(6, "0")}` : color;
}
