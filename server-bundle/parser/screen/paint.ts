import type { IBuffer, IBufferCell, IBufferLine } from "@xterm/headless";
import type { Emulator, Style } from "./emulator.ts";
import { Pen } from "./pen.ts";

type Cell = IBufferCell & Style;

const MOUSE_MODES = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 };
const CURSOR_SHAPES = { block: 2, underline: 4, bar: 6 };
const MAX_TITLE_CHARACTERS = 4096;

/**
 * Text that makes a cleared terminal of the same size show what this emulator shows, and handle later output the same
 * way.
 *
 * xterm.js's serialize addon is not enough: it leaves out the margins, the mouse encoding and a hidden cursor, paints
 * the alternate screen in the wrong style, and loses bold after dim.
 */
export function paintScreen(emulator: Emulator): string {
  const { normal, alternate, active } = emulator.terminal.buffer;
  let text = paintRows(emulator, normal);
  if (active.type === "alternate") {
    text += `${moveTo(normal.cursorX, normal.cursorY)}\x1b[?1049h\x1b[H${paintRows(emulator, alternate)}`;
  }
  return text + paintState(emulator);
}

/**
 * One row of the normal buffer, for the scrollback. It has spaces for empty cells and no cursor movement, so a
 * terminal of any width wraps it correctly.
 */
export function paintScrollbackRow(emulator: Emulator, row: number, wraps: boolean): string {
  const { normal } = emulator.terminal.buffer;
  const line = normal.getLine(row);
  if (!line) return "";
  const cell = normal.getNullCell() as Cell;
  const pen = new Pen(emulator);
  const { cols } = emulator.terminal;
  // A wide character that does not fit in the last column leaves it empty. The viewer wraps it again, so if it
  // is overwritten by a narrow one before its own row is kept, the rest of the line moves up by that column.
  const wrapsEarly =
    wraps &&
    normal
      .getLine(row + 1)
      ?.getCell(0, cell)
      ?.getWidth() === 2;
  // A continuation row needs at least one character, or the row before it would not wrap.
  const least = wraps ? cols - Number(wrapsEarly) : Number(line.isWrapped);
  const length = Math.max(least, usedColumns(line, cols, cell));
  let text = "";
  for (let x = 0; x < length; ) {
    const width = loadCell(line, x, cols, cell);
    text += width > 0 ? pen.use(cell) + cell.getChars() : `${pen.useBackground(cell)} `;
    x += width || 1;
  }
  if (wraps) return text + pen.reset();
  if (length < cols && needsErasing(line, cols, cell)) text += `${pen.useBackground(cell)}\x1b[K`;
  return `${text}${pen.reset()}\r\n`;
}

/** The columns before the last run of empty cells that share one background. */
function usedColumns(line: IBufferLine, cols: number, cell: Cell): number {
  const background = line.getCell(cols - 1, cell) && cell.bg;
  for (let x = cols - 1; x >= 0; x--) {
    const width = loadCell(line, x, cols, cell);
    if (width > 0 || cell.bg !== background) return x + (width || 1);
  }
  return 0;
}

/** Whether the empty end of a row must be painted. Leaves the row's last cell in `cell`. */
function needsErasing(line: IBufferLine, cols: number, cell: Cell): boolean {
  // When wrapping scrolls a new row in, the whole row gets the background of its first character.
  const startsColoured = line.isWrapped && !line.getCell(0, cell)?.isBgDefault();
  return !line.getCell(cols - 1, cell)?.isBgDefault() || startsColoured;
}

/** Loads a cell and returns its width. That is 0 for an empty cell, and for one that printing could not put back. */
function loadCell(line: IBufferLine, x: number, cols: number, cell: Cell): number {
  line.getCell(x, cell);
  return cell.getCode() === 0 || x + cell.getWidth() > cols ? 0 : cell.getWidth();
}

function paintRows(emulator: Emulator, buffer: IBuffer): string {
  const { cols, rows } = emulator.terminal;
  const cell = buffer.getNullCell() as Cell;
  const pen = new Pen(emulator);
  const painted: string[] = [];
  let line = buffer.getLine(buffer.baseY);
  for (let y = 0; line; y++) {
    const next = y + 1 < rows ? buffer.getLine(buffer.baseY + y + 1) : undefined;
    const { text, end } = paintRow(line, cols, cell, pen);
    // Letting a long line wrap by itself keeps it one line when it is copied or the window is resized.
    const nextWidth = next?.isWrapped ? loadCell(next, 0, cols, cell) : 0;
    // A wide character that does not fit gives its background to the column that it leaves empty.
    const background = cell.getBgColor();
    const keepsLastColumn = end === cols || line.getCell(cols - 1, cell)?.getBgColor() === background;
    const wraps = nextWidth > 0 && end > 0 && end + nextWidth > cols && keepsLastColumn;
    painted.push(wraps ? text : text + pen.reset() + (next ? "\r\n" : ""));
    line = next;
  }
  return painted.join("");
}

/** `end` is the column after the last character, or 0 if the cursor is not there. */
function paintRow(line: IBufferLine, cols: number, cell: Cell, pen: Pen): { text: string; end: number } {
  const length = usedColumns(line, cols, cell);
  let text = "";
  let end = 0;
  for (let x = 0; x < length; ) {
    const width = loadCell(line, x, cols, cell);
    if (width > 0) {
      text += pen.use(cell) + cell.getChars();
      end = x += width;
      continue;
    }
    const { bg } = cell;
    text += pen.useBackground(cell);
    const start = x;
    while (x < length && loadCell(line, x, cols, cell) === 0 && cell.bg === bg) x++;
    text += `\x1b[${x - start}X\x1b[${x - start}C`;
    end = 0;
  }
  if (length < cols && needsErasing(line, cols, cell)) text += `${pen.useBackground(cell)}\x1b[K`;
  return { text, end };
}

function paintState(emulator: Emulator): string {
  const { modes, cols, buffer } = emulator.terminal;
  const { active } = buffer;
  const { margins, savedCursor, cursorStyle, cursorBlink, ...state } = emulator.state;
  const privateModes = [
    modes.applicationCursorKeysMode && 1,
    modes.originMode && 6,
    modes.reverseWraparoundMode && 45,
    modes.sendFocusMode && 1004,
    modes.bracketedPasteMode && 2004,
    MOUSE_MODES[modes.mouseTrackingMode],
    { SGR: 1006, SGR_PIXELS: 1016 }[state.mouseEncoding],
  ];
  const pen = new Pen(emulator);
  const top = modes.originMode ? (margins?.top ?? 0) : 0;
  // Only printing in the last column leaves the cursor waiting to wrap.
  const line = active.getLine(active.baseY + active.cursorY);
  const last = active.getNullCell() as Cell;
  const lastColumn = cols - (line?.getCell(cols - 2)?.getWidth() === 2 ? 2 : 1);
  const canReachRow = !modes.originMode || (active.cursorY >= top && active.cursorY <= (margins?.bottom ?? Infinity));
  const waitsToWrap = active.cursorX >= cols && canReachRow && line && loadCell(line, lastColumn, cols, last) > 0;
  return [
    `${moveTo(savedCursor.x, savedCursor.y)}\x1b7`,
    margins && `\x1b[${margins.top + 1};${margins.bottom + 1}r`,
    ...privateModes.map((mode) => mode && `\x1b[?${mode}h`),
    moveTo(waitsToWrap ? lastColumn : active.cursorX, Math.max(0, active.cursorY - top)),
    waitsToWrap && pen.use(last) + last.getChars(),
    modes.applicationKeypadMode && "\x1b=",
    modes.insertMode && "\x1b[4h",
    !modes.wraparoundMode && "\x1b[?7l",
    state.isCursorHidden && "\x1b[?25l",
    cursorStyle && `\x1b[${CURSOR_SHAPES[cursorStyle] - (cursorBlink ? 1 : 0)} q`,
    state.hasSpecialCharset && "\x1b(0",
    pen.use(state.style),
    state.title && `\x1b]2;${state.title.slice(0, MAX_TITLE_CHARACTERS).toWellFormed()}\x07`,
  ]
    .filter(Boolean)
    .join("");
}

function moveTo(x: number, y: number): string {
  return `\x1b[${y + 1};${x + 1}H`;
}
