import type { TerminalSize, ViewerRequest } from "#protocol/contract/terminals.ts";
import { createEmulator, type Emulator } from "./emulator.ts";
import { paint } from "./paint.ts";
import { isPlain, UnparsedLines } from "./unparsed-lines.ts";

const PARSER_GROUND_STATE = 0;

/** What a terminal shows, worked out no sooner than someone needs it. */
export class Screen {
  size: TerminalSize;
  colours: ViewerRequest["colours"];
  readonly #emulator: Emulator;
  readonly #unparsed: UnparsedLines;
  readonly #scrollback: number;
  #title = "";

  constructor(size: TerminalSize, reply: (text: string) => void, scrollback?: number) {
    this.size = size;
    this.#emulator = createEmulator(size, scrollback);
    const { terminal } = this.#emulator;
    this.#scrollback = terminal.options.scrollback ?? 0;
    this.#unparsed = new UnparsedLines((text) => this.#parse(text));
    terminal.onData(reply);
    terminal.onTitleChange((title) => {
      this.#title = title;
    });
    for (const [code, which] of [
      [10, "foreground"],
      [11, "background"],
    ] as const) {
      terminal.parser.registerOscHandler(code, (data) => {
        const channels = this.colours?.[which].match(/\w\w/g)?.map((channel) => channel + channel);
        if (data === "?" && channels) reply(`\x1b]${code};rgb:${channels.join("/")}\x1b\\`);
        return true;
      });
    }
  }

  /** Takes output that ends between sequences. */
  write(text: string): void {
    if (isPlain(text) && (!this.#unparsed.isEmpty || this.#scrollsPlainly())) {
      this.#unparsed.push(text, this.#scrollback + 2 * this.size.rows);
    } else {
      this.#unparsed.flush();
      this.#parse(text);
    }
  }

  resize(size: TerminalSize): void {
    this.#unparsed.flush();
    this.size = size;
    this.#emulator.terminal.resize(size.cols, size.rows);
  }

  snapshot(withHistory: boolean): string {
    this.#unparsed.flush();
    return paint(this.#emulator, withHistory) + (this.#title && `\x1b]2;${this.#title}\x07`);
  }

  /** The screen in the middle of a flood: near enough and cheap. A snapshot must follow before any output. */
  glimpse(): string {
    const lines = this.#unparsed.tail(this.size.rows);
    return lines ? `\x1b[m\x1b[H\x1b[J\x1b[?7l${lines.join("\n")}\x1b[?7h` : this.snapshot(false);
  }

  /** The screen and some history as plain text. A line that wrapped is one line. */
  text(history: number): string {
    this.#unparsed.flush();
    const buffer = this.#emulator.terminal.buffer.active;
    let text = "";
    for (let y = Math.max(0, buffer.baseY - history); y < buffer.length; y++) {
      const continues = y + 1 < buffer.length && buffer.getLine(y + 1)?.isWrapped;
      const line = buffer.getLine(y)?.translateToString(true) ?? "";
      text += continues ? line : `${line.trimEnd()}\n`;
    }
    return text.trimEnd();
  }

  #parse(text: string): void {
    if (text) this.#emulator.core._inputHandler.parse(text);
  }

  #scrollsPlainly(): boolean {
    const { buffer, _charsetService, _inputHandler } = this.#emulator.core;
    const hasMargins = buffer.scrollTop > 0 || buffer.scrollBottom < this.size.rows - 1;
    return !hasMargins && !_charsetService.charset && _inputHandler._parser.currentState === PARSER_GROUND_STATE;
  }
}
