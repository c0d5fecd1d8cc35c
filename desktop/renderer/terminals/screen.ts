import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { type ITerminalOptions, Terminal } from "@xterm/xterm";
import { TerminalSession } from "#client/terminals/terminal-session.ts";
import type { TerminalSize } from "#protocol/contract/terminals.ts";
import { MAX_TERMINAL_COLUMNS, MAX_TERMINAL_ROWS, SCROLLBACK_LINES } from "#protocol/limits.ts";
import { encodeText, joinBytes } from "#protocol/wire/frames.ts";
import { remoteOf } from "../bridge/runtime.ts";
import { accelerate } from "./accelerate.ts";

/** How much output may wait for xterm.js to parse it. The lower this is, the sooner the effect of Ctrl-C shows. */
const MAX_UNPARSED_BYTES = 128 * 1024;
/** The flow-control window for output. It applies twice: between the host and the app, and again in the bridge. */
const WINDOW_BYTES = 320 * 1024;
/**
 * How long to wait before resizing. A layout passes through odd sizes while it changes, and each would rewrap the
 * scrollback and redraw the program.
 */
const SETTLE_MS = 40;
const CLEAR_SCROLLBACK = encodeText("\x1b[?1049l\x1b[3J");

export interface ScreenEvents {
  /** Called with another viewer's size when that applies, and with undefined when our own size applies again. */
  readonly onForeignSize: (size: TerminalSize | undefined) => void;
  readonly onLink: (event: MouseEvent, link: string) => void;
}

/**
 * Shows a host's terminal in xterm.js. It always takes the size that the host reports, so that lines wrap the same way.
 */
export class Screen {
  readonly xterm: Terminal;
  readonly search = new SearchAddon();
  readonly #fit = new FitAddon();
  readonly #events: ScreenEvents;
  readonly #observer = new ResizeObserver(() => this.fit());
  readonly #accelerate: () => void;
  #session: TerminalSession | undefined;
  #unparsedBytes = 0;
  #settling: number | undefined;
  #asked: TerminalSize = { cols: 80, rows: 24 };

  constructor(parent: HTMLElement, options: ITerminalOptions, events: ScreenEvents) {
    this.#events = events;
    this.xterm = new Terminal({
      ...options,
      allowProposedApi: true,
      scrollback: SCROLLBACK_LINES,
      fontFamily: getComputedStyle(document.body).getPropertyValue("--font-mono"),
      lineHeight: 1.15,
      minimumContrastRatio: 4.5,
      macOptionClickForcesSelection: true,
      overviewRuler: { width: 10 },
      linkHandler: { activate: events.onLink },
    });
    for (const addon of [this.#fit, this.search, new Unicode11Addon(), new WebLinksAddon(events.onLink)]) {
      this.xterm.loadAddon(addon);
    }
    // Use the same character widths as the emulator on the host.
    this.xterm.unicode.activeVersion = "11";
    this.xterm.open(parent);
    this.#accelerate = accelerate(this.xterm);
    this.xterm.onData((text) => void this.#session?.write(text));
    this.xterm.onBinary((text) => void this.#session?.write(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
    this.#observer.observe(parent);
  }

  /** Resolves when the terminal has ended, and rejects when the signal is aborted. A drop of the link does neither. */
  async show(host: string, terminal: string, signal: AbortSignal): Promise<void> {
    const size = this.#room() ?? this.#asked;
    const { foreground, background } = this.xterm.options.theme ?? {};
    const colours = foreground && background ? { foreground, background } : undefined;
    this.#asked = size;
    this.xterm.resize(size.cols, size.rows);
    const request = { terminal, size, colours, windowBytes: WINDOW_BYTES };
    const session = new TerminalSession(remoteOf(host), request, {
      output: (bytes) => this.#draw(bytes),
      snapshot: (text, history) => this.#draw(history ? joinBytes([CLEAR_SCROLLBACK, text]) : text),
      resized: (size, isOurs) => this.#resize(size, isOurs),
    });
    this.#session = session;
    signal.addEventListener("abort", () => session[Symbol.dispose]());
    try {
      await session.ended;
    } finally {
      if (this.#session === session) this.#session = undefined;
    }
  }

  /** Asks the host for the size that fits the element, once the layout has stopped changing. */
  fit(): void {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      const size = this.#room();
      if (size && !sameSize(size, this.#asked)) this.takeOver();
    }, SETTLE_MS);
  }

  /** Makes the terminal this viewer's size. */
  takeOver(): void {
    const size = this.#room() ?? this.#asked;
    this.#asked = size;
    if (this.#session) this.#session.resize(size);
    else this.xterm.resize(size.cols, size.rows);
  }

  revealed(): void {
    this.#accelerate();
    this.fit();
  }

  /** Clears modes that a killed program left set. */
  resetModes(): void {
    this.#session?.resetModes();
  }

  dispose(): void {
    clearTimeout(this.#settling);
    this.#observer.disconnect();
    this.xterm.dispose();
  }

  /** Writes to xterm.js. Returns a promise to wait for if it has too much left to parse. */
  #draw(bytes: Uint8Array): Promise<void> | undefined {
    this.#unparsedBytes += bytes.length;
    const parsed = this.#write(bytes).then(() => {
      this.#unparsedBytes -= bytes.length;
    });
    return this.#unparsedBytes > MAX_UNPARSED_BYTES ? parsed : undefined;
  }

  async #resize(size: TerminalSize, isOurs: boolean): Promise<void> {
    // Let xterm.js parse the pending output first, because it was drawn for the old size.
    if (this.#unparsedBytes > 0) await this.#write("");
    this.xterm.resize(size.cols, size.rows);
    this.#events.onForeignSize(isOurs || sameSize(size, this.#asked) ? undefined : size);
  }

  #write(data: Uint8Array | string): Promise<void> {
    return new Promise((resolve) => this.xterm.write(data, resolve));
  }

  /** The size that fits the element. Undefined while the terminal is hidden or too small. */
  #room(): TerminalSize | undefined {
    const size = this.xterm.element?.checkVisibility() ? this.#fit.proposeDimensions() : undefined;
    if (!size || !(size.cols > 2 && size.rows > 1)) return undefined;
    return { cols: Math.min(size.cols, MAX_TERMINAL_COLUMNS), rows: Math.min(size.rows, MAX_TERMINAL_ROWS) };
  }
}

function sameSize(one: TerminalSize, other: TerminalSize): boolean {
  return one.cols === other.cols && one.rows === other.rows;
}
