import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { type ITerminalOptions, Terminal } from "@xterm/xterm";
import type { BridgeApi } from "#desktop/bridge/contract.ts";
import type { TerminalSize } from "#protocol/contract/terminals.ts";
import { MAX_TERMINAL_COLUMNS, MAX_TERMINAL_ROWS, SCROLLBACK_LINES } from "#protocol/limits.ts";
import type { CallerStream } from "#protocol/wire/api.ts";
import { bridge } from "../bridge/connection.ts";
import { accelerate } from "./accelerate.ts";

/** Output that may wait to be parsed, here and again in the bridge. Less makes Ctrl-C show sooner. */
const BACKLOG_BYTES = 128 * 1024;
/** A layout passes through odd sizes while it changes, and each would rewrap the scrollback and redraw the program. */
const SETTLE_MS = 40;
const encoder = new TextEncoder();

export interface ScreenEvents {
  /** With the size while another viewer's applies, and with none when it is ours again. */
  readonly onForeignSize: (size: TerminalSize | undefined) => void;
  readonly onLink: (event: MouseEvent, link: string) => void;
}

/** An xterm.js terminal that shows one on a host. Its size is whatever the host says, so that both wrap alike. */
export class Screen {
  readonly xterm: Terminal;
  readonly search = new SearchAddon();
  readonly #fit = new FitAddon();
  readonly #events: ScreenEvents;
  readonly #observer = new ResizeObserver(() => this.fit());
  readonly #accelerate: () => void;
  #stream: CallerStream<BridgeApi, "terminal.open"> | undefined;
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
    // The same widths as the emulator on the host.
    this.xterm.unicode.activeVersion = "11";
    this.xterm.open(parent);
    this.#accelerate = accelerate(this.xterm);
    this.xterm.onData((text) => void this.#stream?.write(encoder.encode(text)));
    this.xterm.onBinary((text) => void this.#stream?.write(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
    this.#observer.observe(parent);
  }

  /** Resolves when the terminal has ended or the signal is aborted. A drop of the link does neither. */
  async show(host: string, terminal: string, signal: AbortSignal): Promise<void> {
    const size = this.#room() ?? this.#asked;
    const { foreground, background } = this.xterm.options.theme ?? {};
    const colours = foreground && background ? { foreground, background } : undefined;
    const stream = bridge().attach("terminal.open", { host, terminal, size, colours }, { window: BACKLOG_BYTES });
    this.#stream = stream;
    this.#asked = size;
    this.xterm.resize(size.cols, size.rows);
    signal.addEventListener("abort", () => stream.close());
    let unparsed = 0;
    for await (const { bytes, message } of stream) {
      if (bytes) {
        unparsed += bytes.length;
        const parsed = this.#write(bytes).then(() => (unparsed -= bytes.length));
        if (unparsed > BACKLOG_BYTES) await parsed;
      } else {
        if (unparsed > 0) await this.#write("");
        this.xterm.resize(message.size.cols, message.size.rows);
        const isOurs = message.yours || sameSize(message.size, this.#asked);
        this.#events.onForeignSize(isOurs ? undefined : message.size);
      }
    }
  }

  /** Asks for the size that there is room for, once that has settled, if it has changed. */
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
    if (this.#stream?.signal.aborted === false) void this.#stream.send({ type: "resize", size });
    else this.xterm.resize(size.cols, size.rows);
  }

  revealed(): void {
    this.#accelerate();
    this.fit();
  }

  /** Clears modes that a killed program left set. */
  resetModes(): void {
    void this.#stream?.send({ type: "reset" });
  }

  dispose(): void {
    clearTimeout(this.#settling);
    this.#observer.disconnect();
    this.xterm.dispose();
  }

  #write(data: Uint8Array | string): Promise<void> {
    return new Promise((resolve) => this.xterm.write(data, resolve));
  }

  /** Nothing while the terminal is hidden or has no room yet. */
  #room(): TerminalSize | undefined {
    const size = this.xterm.element?.checkVisibility() ? this.#fit.proposeDimensions() : undefined;
    if (!size || !(size.cols > 2 && size.rows > 1)) return undefined;
    return { cols: Math.min(size.cols, MAX_TERMINAL_COLUMNS), rows: Math.min(size.rows, MAX_TERMINAL_ROWS) };
  }
}

function sameSize(one: TerminalSize, other: TerminalSize): boolean {
  return one.cols === other.cols && one.rows === other.rows;
}
