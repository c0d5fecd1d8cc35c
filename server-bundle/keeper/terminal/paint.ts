import type { IBuffer, IBufferCell, IBufferLine } from "@xterm/headless";
import { LEAVE_ALTERNATE_SCREEN, RESET_MODES } from "#protocol/terminal-modes.ts";
import type { Emulator, Style } from "./emulator.ts";

type Cell = IBufferCell & Style;

const CLEAR = `${LEAVE_ALTERNATE_SCREEN}${RESET_MODES}\x1b[H\x1b[J`;
const DROPPED_HISTORY = "\x1b[2m[earlier output is no longer kept]\x1b[0m\r\n";
const MOUSE_MODES = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 };
const CURSOR_SHAPES = { block: 2, underline: 4, bar: 6 };

/**
 * Text that makes any terminal of the same size show what this emulator shows, and go on as it would.
 *
 * xterm.js's serialize addon falls short of that: it leaves out the margins, the mouse encoding and a hidden cursor,
 * paints the alternate screen in the wrong style, and loses bold after dim.
 */
export function paint(emulator: Emulator, withHistory: boolean): string {
  const { terminal } = emulator;
  const { normal, alternate, active } = terminal.buffer;
  const isFull = normal.baseY > 0 && normal.length > (terminal.options.scrollback ?? 0);
  let text =
    CLEAR + (withHistory && isFull ? DROPPED_HISTORY : "") + paintLines(normal, withHistory ? 0 : normal.baseY);
  if (active.type === "alternate") {
    text += `${moveTo(normal.cursorX, normal.cursorY)}\x1b[?1049h\x1b[H${paintLines(alternate, 0)}`;
  }
  return text + paintState(emulator);
}

function paintLines(buffer: IBuffer, from: number): string {
  const cell = buffer.getNullCell() as Cell;
  const pen = new Pen();
  const rows: string[] = [];
  let line = buffer.getLine(from);
  for (let y = from; line; y++) {
    const next = y + 1 < buffer.length ? buffer.getLine(y + 1) : undefined;
    const { text, end } = paintLine(line, cell, pen);
    // Letting a long line wrap by itself keeps it one line when it is copied or the window is resized.
    const first = next?.isWrapped ? next.getCell(0, cell) : undefined;
    const wraps = first !== undefined && first.getChars() !== "" && end > 0 && end + first.getWidth() > line.length;
    rows.push(wraps ? text : text + pen.reset() + (next ? "\r\n" : ""));
    line = next;
  }
  return rows.join("");
}

/** `end` is the column after the last character, or 0 if the cursor is not there. */
function paintLine(line: IBufferLine, cell: Cell, pen: Pen): { text: string; end: number } {
  let text = "";
  let end = 0;
  let blanks = 0;
  let blankStyle = "";
  let blankBackground = 0;
  const flushBlanks = (): void => {
    text += `${pen.override(blankStyle)}\x1b[${blanks}X\x1b[${blanks}C`;
    blanks = 0;
    end = 0;
  };
  for (let x = 0; x < line.length; x++) {
    line.getCell(x, cell);
    if (cell.getCode() !== 0) {
      if (blanks > 0) flushBlanks();
      text += pen.use(cell) + cell.getChars();
      end = x + cell.getWidth();
    } else if (x >= end) {
      if (blanks > 0 && cell.bg !== blankBackground) flushBlanks();
      if (blanks++ === 0) blankStyle = cell.isBgDefault() ? "\x1b[m" : selectStyle(cell);
      blankBackground = cell.bg;
    }
  }
  // A row that wrapping scrolled in took the background of its first character.
  if (blanks > 0 && (blankStyle !== "\x1b[m" || line.isWrapped)) {
    text += `${pen.override(blankStyle)}\x1b[K`;
  }
  return { text, end };
}

function paintState({ terminal, core }: Emulator): string {
  const { modes, cols, rows } = terminal;
  const { active } = terminal.buffer;
  const { scrollTop, scrollBottom, savedX, savedY, ybase } = core.buffer;
  const { cursorStyle, cursorBlink } = core.coreService.decPrivateModes;
  const privateModes = [
    modes.applicationCursorKeysMode && 1,
    modes.originMode && 6,
    modes.reverseWraparoundMode && 45,
    modes.sendFocusMode && 1004,
    modes.bracketedPasteMode && 2004,
    MOUSE_MODES[modes.mouseTrackingMode],
    { SGR: 1006, SGR_PIXELS: 1016 }[core.coreMouseService.activeEncoding],
  ];
  // Only printing in the last column leaves the cursor waiting to wrap.
  const line = active.getLine(active.baseY + active.cursorY);
  const lastColumn = cols - (line?.getCell(cols - 1)?.getWidth() === 0 ? 2 : 1);
  const last = active.cursorX >= cols ? (line?.getCell(lastColumn) as Cell | undefined) : undefined;
  return [
    `${moveTo(savedX, Math.max(0, savedY - ybase))}\x1b7`,
    (scrollTop > 0 || scrollBottom < rows - 1) && `\x1b[${scrollTop + 1};${scrollBottom + 1}r`,
    ...privateModes.map((mode) => mode && `\x1b[?${mode}h`),
    moveTo(last ? lastColumn : active.cursorX, active.cursorY - (modes.originMode ? scrollTop : 0)),
    last && selectStyle(last) + last.getChars(),
    modes.applicationKeypadMode && "\x1b=",
    modes.insertMode && "\x1b[4h",
    !modes.wraparoundMode && "\x1b[?7l",
    core.coreService.isCursorHidden && "\x1b[?25l",
    cursorStyle && `\x1b[${CURSOR_SHAPES[cursorStyle] - (cursorBlink ? 1 : 0)} q`,
    core._charsetService.charset && "\x1b(0",
    selectStyle(core._inputHandler._curAttrData),
  ]
    .filter(Boolean)
    .join("");
}

function moveTo(x: number, y: number): string {
  return `\x1b[${y + 1};${x + 1}H`;
}

/** Remembers the style in force, so that only changes are sent. */
class Pen {
  #fg = 0;
  #bg = 0;

  use(style: Style): string {
    if (style.fg === this.#fg && style.bg === this.#bg) return "";
    this.#fg = style.fg;
    this.#bg = style.bg;
    return selectStyle(style);
  }

  reset(): string {
    const isPlain = this.#fg === 0 && this.#bg === 0;
    this.#fg = this.#bg = 0;
    return isPlain ? "" : "\x1b[m";
  }

  override(style: string): string {
    this.#fg = -1;
    return style;
  }
}

function selectStyle(style: Style): string {
  const codes = [
    style.isBold() && 1,
    style.isDim() && 2,
    style.isItalic() && 3,
    style.isUnderline() && 4,
    style.isBlink() && 5,
    style.isInverse() && 7,
    style.isInvisible() && 8,
    style.isStrikethrough() && 9,
    style.isOverline() && 53,
    !style.isFgDefault() && colour(30, style.getFgColor(), style.getFgColorMode()),
    !style.isBgDefault() && colour(40, style.getBgColor(), style.getBgColorMode()),
  ];
  return `\x1b[${["0", ...codes.filter(Boolean)].join(";")}m`;
}

const SIXTEEN_COLOURS = 0x1000000;
const PALETTE = 0x2000000;

function colour(base: 30 | 40, value: number, mode: number): string | number {
  if (mode === SIXTEEN_COLOURS) return base + (value < 8 ? value : value + 52);
  if (mode === PALETTE) return `${base + 8};5;${value}`;
  return `${base + 8};2;${value >> 16};${(value >> 8) & 255};${value & 255}`;
}
