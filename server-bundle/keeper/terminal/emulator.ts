import { Unicode11Addon } from "@xterm/addon-unicode11";
import headless, { type IBufferCell, type Terminal } from "@xterm/headless";
import type { TerminalSize } from "#protocol/contract/terminals.ts";
import { SCROLLBACK_LINES } from "#protocol/limits.ts";

/** Colours and attributes. `fg` and `bg` pack them all, which makes two styles quick to compare. */
export type Style = Omit<IBufferCell, "getWidth" | "getChars" | "getCode"> & {
  readonly fg: number;
  readonly bg: number;
};

interface InnerBuffer {
  readonly ybase: number;
  readonly scrollTop: number;
  readonly scrollBottom: number;
  readonly savedX: number;
  readonly savedY: number;
}

/**
 * State that xterm.js keeps and does not publish, and its synchronous parser. Its version is pinned, and the
 * snapshot tests use every member here.
 */
interface Core {
  readonly buffer: InnerBuffer;
  readonly coreService: {
    readonly isCursorHidden: boolean;
    readonly decPrivateModes: { readonly cursorStyle?: "block" | "underline" | "bar"; readonly cursorBlink?: boolean };
  };
  readonly coreMouseService: { readonly activeEncoding: string };
  readonly _charsetService: { readonly charset?: object };
  readonly _inputHandler: {
    readonly _curAttrData: Style;
    readonly _parser: { readonly currentState: number };
    parse(text: string): void;
  };
}

export interface Emulator {
  readonly terminal: Terminal;
  readonly core: Core;
}

export function createEmulator(size: TerminalSize, scrollback = SCROLLBACK_LINES): Emulator {
  const terminal = new headless.Terminal({
    ...size,
    scrollback,
    allowProposedApi: true,
    logLevel: "off",
    windowOptions: { getWinSizeChars: true },
  });
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  return { terminal, core: Reflect.get(terminal, "_core") as Core };
}
