import type { TerminalSize } from "#protocol/contract/terminals.ts";
import {
  pictureWithRecentRows,
  type SavedScreen,
  type ScreenUpdate,
  type WriteRequest,
  type WriteResult,
} from "../api.ts";
import { Emulator } from "./emulator.ts";
import { paintScreen, paintScrollbackRow } from "./paint.ts";
import { RecentRows } from "./recent-rows.ts";

/** How long one call goes on parsing, unless restoring the screen took even longer. */
const PARSE_TIME_MS = 40;
/** The clock is read after each slice. A slice of ordinary sequences is far quicker than the keeper's time budget. */
const SLICE_CHARACTERS = 256;
/** How many rows above the screen a resize may reflow. */
const REFLOWED_ROWS = 1000;
const ERASE_SCROLLBACK = 3;

/** Draws output on a saved screen. Each call has a new emulator, so nothing that the emulator leaks can add up. */
export function writeScreen({ screen, output, colours }: WriteRequest): WriteResult {
  const startedAt = performance.now();
  const emulator = new Emulator(screen.size);
  const recent = new RecentRows(screen);
  restore(emulator, screen.picture, screen);
  collectScrollback(emulator, recent);
  const replies = collectReplies(emulator, colours);

  const deadline = performance.now() + Math.max(PARSE_TIME_MS, 2 * (performance.now() - startedAt));
  let parsed = 0;
  while (parsed < output.length) {
    const end = endOfSlice(output, parsed, performance.now() > deadline);
    emulator.parse(output.slice(parsed, end));
    parsed = end;
    if (performance.now() > deadline && emulator.isBetweenSequences) break;
  }
  return {
    ...save(emulator, recent),
    parsedBytes: Buffer.byteLength(output.slice(0, parsed)),
    replies: replies.join(""),
  };
}

/** Reflows the screen and the recent rows. Older rows are stored as whole lines, which each viewer wraps for itself. */
export function resizeScreen(screen: SavedScreen, size: TerminalSize): ScreenUpdate {
  const emulator = new Emulator(screen.size, REFLOWED_ROWS);
  const recent = new RecentRows({ recentRows: [], startsMidLine: screen.startsMidLine });
  if (screen.startsMidLine) emulator.markFirstRowWrapped();
  collectScrollback(emulator, recent);
  restore(emulator, pictureWithRecentRows(screen), screen);
  const { terminal } = emulator;
  // A line that starts in older rows and reaches the screen would no longer meet the screen's first column.
  if (size.cols !== screen.size.cols && startsAboveEmulator(emulator)) recent.endLine();
  terminal.options.scrollback = terminal.buffer.normal.length * Math.ceil(screen.size.cols / (size.cols - 1));
  terminal.resize(size.cols, size.rows);
  const { normal } = terminal.buffer;
  for (let row = 0; row < normal.baseY; row++) {
    keepRow(emulator, recent, row, Boolean(normal.getLine(row + 1)?.isWrapped));
  }
  return save(emulator, recent);
}

/** Whether the screen's first row belongs to the same line as the emulator's first row. */
function startsAboveEmulator({ terminal }: Emulator): boolean {
  const { normal } = terminal.buffer;
  for (let row = 1; row <= normal.baseY; row++) if (!normal.getLine(row)?.isWrapped) return false;
  return true;
}

/** When time is up, a slice ends just before an escape, which is the likeliest place to be between sequences. */
function endOfSlice(output: string, start: number, isLate: boolean): number {
  const end = Math.min(output.length, start + SLICE_CHARACTERS);
  const nextEscape = isLate ? output.slice(start, end).indexOf("\x1b", 1) : -1;
  if (nextEscape > 0) return start + nextEscape;
  return /[\ud800-\udbff]/.test(output.charAt(end - 1)) ? end + 1 : end;
}

function restore(emulator: Emulator, picture: string, { hiddenState }: SavedScreen): void {
  emulator.parse(picture);
  if (hiddenState) emulator.restoreHiddenState(hiddenState as ReturnType<Emulator["saveHiddenState"]>);
}

function collectScrollback(emulator: Emulator, recent: RecentRows): void {
  const { parser, buffer } = emulator.terminal;
  emulator.onRowLeaving((wraps) => keepRow(emulator, recent, 0, wraps));
  // Returning false lets xterm.js handle the sequence too.
  for (const prefix of [undefined, "?"]) {
    parser.registerCsiHandler({ prefix, final: "J" }, ([what]) => {
      if (what === ERASE_SCROLLBACK && buffer.active.type === "normal") recent.erase();
      return false;
    });
  }
  parser.registerEscHandler({ final: "c" }, () => {
    recent.erase();
    return false;
  });
}

function keepRow(emulator: Emulator, recent: RecentRows, row: number, wraps: boolean): void {
  endLineUnlessContinued(emulator, recent, row);
  recent.add(paintScrollbackRow(emulator, row, wraps));
}

/** The program may have drawn something else over the rest of a line whose start is in the scrollback. */
function endLineUnlessContinued({ terminal }: Emulator, recent: RecentRows, row: number): void {
  if (!terminal.buffer.normal.getLine(row)?.isWrapped) recent.endLine();
}

function collectReplies({ terminal }: Emulator, colours: WriteRequest["colours"]): string[] {
  const replies: string[] = [];
  terminal.onData((reply) => replies.push(reply));
  for (const [code, which] of [
    [10, "foreground"],
    [11, "background"],
  ] as const) {
    terminal.parser.registerOscHandler(code, (data) => {
      const channels = colours?.[which].match(/\w\w/g)?.map((channel) => channel + channel);
      if (data === "?" && channels) replies.push(`\x1b]${code};rgb:${channels.join("/")}\x1b\\`);
      return true;
    });
  }
  return replies;
}

function save(emulator: Emulator, recent: RecentRows): ScreenUpdate {
  const { cols, rows, buffer } = emulator.terminal;
  const { margins, hasSpecialCharset } = emulator.state;
  endLineUnlessContinued(emulator, recent, buffer.normal.baseY);
  const blocks = recent.takeBlocks();
  const screen: SavedScreen = {
    size: { cols, rows },
    picture: paintScreen(emulator),
    text: visibleText(emulator),
    recentRows: recent.recentRows,
    startsMidLine: recent.startsMidLine,
    isAlternate: buffer.active.type === "alternate",
    scrollsPlainly: !margins && !hasSpecialCharset,
    hiddenState: emulator.saveHiddenState(),
  };
  return { screen, blocks, erasedScrollback: recent.wasErased };
}

/** The visible rows as plain text. The rows of a wrapped line are joined. */
function visibleText({ terminal }: Emulator): string {
  const { active } = terminal.buffer;
  let text = "";
  for (let row = active.baseY; row < active.length; row++) {
    const continues = row + 1 < active.length && active.getLine(row + 1)?.isWrapped;
    const line = active.getLine(row)?.translateToString(true) ?? "";
    text += continues ? line : `${line.trimEnd()}\n`;
  }
  return text.trimEnd();
}
