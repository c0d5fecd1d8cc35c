// Every use of xterm.js's private members is in this file. Its version is pinned, and the screen tests in
// keeper/terminal/ cover each member.
import { Unicode11Addon } from "@xterm/addon-unicode11";
import headless, { type IBufferCell, type Terminal } from "@xterm/headless";
import type { TerminalSize } from "#protocol/contract/terminals.ts";

/** Longer hyperlinks are dropped. Browsers and terminals have much lower limits anyway. */
const MAX_LINK_CHARACTERS = 4096;
const UNDERLINE_FLAG = 0x10000000;
const UNDERLINE_STYLE_SHIFT = 26;
/** What xterm.js stores for "the default underline colour". */
const NO_COLOUR = 0x3ffffff;
const PALETTE_MODE = 0x2000000;
const PARSER_GROUND_STATE = 0;

/** Colours and attributes. `fg` and `bg` pack most of them, which makes two styles quick to compare. */
export type Style = Omit<IBufferCell, "getWidth" | "getChars" | "getCode"> & {
  readonly fg: number;
  readonly bg: number;
  readonly extended: ExtendedStyle;
  hasExtendedAttrs(): number;
  isProtected(): number;
};

interface ExtendedStyle {
  readonly _ext: number;
  readonly underlineColor: number;
  readonly urlId: number;
  clone(): ExtendedStyle;
}

type Charset = Record<string, string> | null | undefined;

interface InnerBuffer {
  readonly ybase: number;
  readonly lines: { readonly isFull: boolean; get(row: number): { isWrapped: boolean } | undefined };
  x: number;
  y: number;
  scrollTop: number;
  scrollBottom: number;
  savedX: number;
  savedY: number;
  savedCharset: Charset;
  tabs: Record<number, boolean>;
  readonly savedCurAttrData: { fg: number; bg: number };
}

interface Core {
  readonly buffer: InnerBuffer;
  readonly buffers: { readonly normal: InnerBuffer; readonly alt: InnerBuffer };
  readonly coreService: {
    readonly isCursorHidden: boolean;
    readonly decPrivateModes: { readonly cursorStyle?: "block" | "underline" | "bar"; readonly cursorBlink?: boolean };
  };
  readonly coreMouseService: { readonly activeEncoding: string };
  readonly _bufferService: { scroll(eraseStyle: unknown, isWrapped?: boolean): void };
  readonly _charsetService: { charset: Charset; glevel: number; _charsets: Charset[] };
  readonly _oscLinkService: object;
  readonly _inputHandler: {
    readonly _curAttrData: Style;
    readonly _parser: { readonly currentState: number; precedingJoinState: number };
    readonly _windowTitle: string;
    parse(text: string): void;
  };
}

/** An xterm.js terminal, with a synchronous parser and access to the state that it does not publish. */
export class Emulator {
  readonly terminal: Terminal;
  readonly #core: Core;
  /** What follows `OSC 8 ;` for each link. A cell holds the index plus one. */
  readonly #links: string[] = [];
  readonly #linkNumbers = new Map<string, number>();

  constructor(size: TerminalSize, scrollback = 0) {
    this.terminal = new headless.Terminal({
      ...size,
      scrollback,
      allowProposedApi: true,
      logLevel: "off",
      windowOptions: { getWinSizeChars: true },
    });
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = "11";
    this.#core = Reflect.get(this.terminal, "_core") as Core;
    this.#keepLinksInList();
  }

  get isBetweenSequences(): boolean {
    return this.#core._inputHandler._parser.currentState === PARSER_GROUND_STATE;
  }

  /** The parts of the state that a picture paints and `terminal.modes` leaves out. */
  get state() {
    const { buffer, coreService, coreMouseService, _charsetService, _inputHandler } = this.#core;
    const { scrollTop, scrollBottom, savedX, savedY, ybase } = buffer;
    const { cursorStyle, cursorBlink } = coreService.decPrivateModes;
    const hasMargins = scrollTop > 0 || scrollBottom < this.terminal.rows - 1;
    return {
      margins: hasMargins ? { top: scrollTop, bottom: scrollBottom } : undefined,
      savedCursor: { x: savedX, y: Math.max(0, savedY - ybase) },
      isCursorHidden: coreService.isCursorHidden,
      cursorStyle,
      cursorBlink,
      mouseEncoding: coreMouseService.activeEncoding,
      hasSpecialCharset: Boolean(_charsetService.charset),
      style: _inputHandler._curAttrData,
      title: _inputHandler._windowTitle,
    };
  }

  parse(text: string): void {
    this.#core._inputHandler.parse(text);
  }

  /** Marks the first row as the continuation of a line that is not in this emulator. */
  markFirstRowWrapped(): void {
    Object.assign(this.#core.buffers.normal.lines.get(0) ?? {}, { isWrapped: true });
  }

  /** A cell's underline and hyperlink. The underline is 0 for none, and otherwise as in `SGR 4:n`. */
  extrasOf(style: Style): { underline: number; underlineColour: number; link: string } {
    const isUnderlined = (style.fg & UNDERLINE_FLAG) !== 0;
    if (!style.hasExtendedAttrs()) return { underline: Number(isUnderlined), underlineColour: 0, link: "" };
    const { _ext, underlineColor, urlId } = style.extended;
    return {
      underline: isUnderlined ? (_ext >> UNDERLINE_STYLE_SHIFT) & 7 || 1 : 0,
      underlineColour: tidyColour(underlineColor),
      link: this.#links[urlId - 1] ?? "",
    };
  }

  /**
   * Calls back just before the oldest row of the normal buffer is scrolled out of it, with whether that row wraps
   * into the next. xterm.js would take 12 bytes for each cell of scrollback, so we keep those rows ourselves.
   */
  onRowLeaving(listener: (wraps: boolean) => void): void {
    const service = this.#core._bufferService;
    const scroll = service.scroll.bind(service);
    service.scroll = (eraseStyle, isWrapped = false) => {
      const { buffer, buffers } = this.#core;
      if (buffer === buffers.normal && buffer.scrollTop === 0 && buffer.lines.isFull) {
        const isOnlyRow = buffer.ybase + buffer.scrollBottom === 0;
        listener(isOnlyRow ? isWrapped : Boolean(buffer.lines.get(1)?.isWrapped));
      }
      scroll(eraseStyle, isWrapped);
    };
  }

  /** Saves the state that affects how later output is drawn, and that painting the picture does not restore exactly. */
  saveHiddenState() {
    const { _charsetService, _inputHandler } = this.#core;
    const { charset, glevel, _charsets } = _charsetService;
    const { convertEol, cursorBlink } = this.terminal.options;
    const { fg, bg, extended } = _inputHandler._curAttrData;
    return {
      // Restoring the cursor can switch the extended part off, and a later style switches it on again.
      style: { fg, bg, _ext: extended._ext, link: this.#links[extended.urlId - 1] },
      normal: this.#saveBuffer(this.#core.buffers.normal),
      alternate: this.#saveBuffer(this.#core.buffers.alt),
      charsets: { charset, glevel, _charsets },
      options: { convertEol, cursorBlink },
      joinState: _inputHandler._parser.precedingJoinState,
      synchronizedOutput: this.terminal.modes.synchronizedOutputMode,
    };
  }

  /** Call after the picture has been parsed. */
  restoreHiddenState(saved: ReturnType<Emulator["saveHiddenState"]>): void {
    const { buffers, _charsetService, _inputHandler } = this.#core;
    if (saved.synchronizedOutput) this.parse("\x1b[?2026h");
    this.#restoreBuffer(buffers.normal, saved.normal);
    this.#restoreBuffer(buffers.alt, saved.alternate);
    Object.assign(_charsetService, { charset: undefined }, saved.charsets);
    this.terminal.options = saved.options;
    const { fg, bg, _ext, link } = saved.style;
    const style = _inputHandler._curAttrData;
    const extended = Object.assign(style.extended.clone(), { _ext, urlId: link ? this.#numberOf(link) : 0 });
    Object.assign(style, { fg, bg, extended });
    _inputHandler._parser.precedingJoinState = saved.joinState;
  }

  #saveBuffer(buffer: InnerBuffer) {
    const { x, y, scrollTop, scrollBottom, savedX, savedCharset, tabs, ybase, lines } = buffer;
    const rows = Array.from({ length: this.terminal.rows }, (_, row) => row);
    return {
      fields: { x, y, scrollTop, scrollBottom, savedX, savedCharset, tabs },
      savedRow: Math.max(0, buffer.savedY - ybase),
      savedStyle: { fg: buffer.savedCurAttrData.fg, bg: buffer.savedCurAttrData.bg },
      wrappedRows: rows.filter((row) => lines.get(ybase + row)?.isWrapped),
    };
  }

  #restoreBuffer(buffer: InnerBuffer, saved: ReturnType<Emulator["saveHiddenState"]>["normal"]): void {
    Object.assign(buffer, { savedCharset: undefined }, saved.fields, { savedY: buffer.ybase + saved.savedRow });
    Object.assign(buffer.savedCurAttrData, saved.savedStyle);
    for (let row = 0; row < this.terminal.rows; row++) {
      const line = buffer.lines.get(buffer.ybase + row);
      if (line) line.isWrapped = saved.wrappedRows.includes(row);
    }
  }

  /** xterm.js tracks each link with a marker on its row. That leaks on redraws, and loses links that are still shown. */
  #keepLinksInList(): void {
    Object.assign(this.#core._oscLinkService, {
      addLineToLink() {},
      registerLink: ({ id, uri }: { id?: string; uri: string }) => this.#numberOf(`${id ? `id=${id}` : ""};${uri}`),
    });
  }

  #numberOf(link: string): number {
    if (link.length > MAX_LINK_CHARACTERS) return 0;
    const number = this.#linkNumbers.get(link) ?? this.#links.push(link);
    this.#linkNumbers.set(link, number);
    return number;
  }
}

/** Returns 0 for the default. xterm.js leaves the bits of an earlier true colour above a palette index. */
function tidyColour(packed: number): number {
  if (packed === NO_COLOUR) return 0;
  return packed >> 24 === PALETTE_MODE >> 24 ? packed & (PALETTE_MODE | 255) : packed;
}
