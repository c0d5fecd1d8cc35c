import { deflateRawSync } from "node:zlib";
import type { TerminalSize } from "#protocol/contract/terminals.ts";
import { LEAVE_ALTERNATE_SCREEN, RESET_MODES } from "#protocol/terminals/modes.ts";
import { deflatePart } from "../../host/deflate-part.ts";
import {
  blankScreen,
  endsMidLine,
  pictureWithRecentRows,
  type SavedScreen,
  type ScreenUpdate,
} from "../../parser/api.ts";
import { withoutSequences } from "./plain-output.ts";
import { Scrollback } from "./scrollback.ts";

const CLEAR = `${LEAVE_ALTERNATE_SCREEN}${RESET_MODES}\x1b]8;;\x1b\\\x1b[H\x1b[J`;
const DROPPED_HISTORY = "\x1b[2m[earlier output is no longer kept]\x1b[0m\r\n";
/** How much of a screen's text a reset moves into the scrollback. */
const KEPT_ON_RESET_CHARACTERS = 64 * 1024;

/** What a terminal showed when it was last parsed. Nothing here needs an emulator. */
export class ScreenContents {
  saved: SavedScreen;
  readonly scrollback = new Scrollback();
  /** The size of `saved`. */
  savedBytes = 0;

  constructor(size: TerminalSize) {
    this.saved = blankScreen(size);
  }

  apply({ screen, blocks, erasedScrollback }: ScreenUpdate): void {
    if (erasedScrollback) this.scrollback.clear();
    for (const block of blocks) this.scrollback.add(Buffer.from(block.packed, "base64"), block);
    this.saved = screen;
    this.savedBytes = sizeOf(screen);
  }

  /** Moves the screen's text into the scrollback, and starts again with a notice and then the text of `output`. */
  reset(size: TerminalSize, reason: string, output: string): void {
    const { recentRows, text } = this.saved;
    const shown = text.slice(0, KEPT_ON_RESET_CHARACTERS).toWellFormed().split("\n");
    const rows = [...recentRows, endsMidLine(this.saved) && !text ? "\r\n" : "", ...(text ? shown : []).map(asRow)];
    const bytes = Buffer.from(rows.join(""));
    this.scrollback.add(deflatePart(bytes, 1), { rows: rows.length, textBytes: bytes.length });

    const notice = `[vibex: this screen was reset, because ${reason}]`;
    const lines = withoutSequences(output)
      .split("\n")
      .slice(-Math.max(1, size.rows - 2));
    const kept = lines.map((line) => (line.split("\r").findLast(Boolean) ?? "").slice(-size.cols).toWellFormed());
    const screen = {
      ...blankScreen(size),
      picture: `\x1b[7m${notice}\x1b[m\r\n${kept.join("\r\n")}`,
      text: [notice, ...kept].join("\n").trimEnd(),
    };
    this.apply({ screen, blocks: [], erasedScrollback: false });
  }

  /** Deflated text that repaints a viewer, followed by `laterOutput`. */
  snapshot(withHistory: boolean, laterOutput = ""): Uint8Array {
    if (!withHistory) return deflateRawSync(CLEAR + this.saved.picture + laterOutput, { level: 1 });
    return Buffer.concat([
      deflatePart(CLEAR + (this.scrollback.isIncomplete ? DROPPED_HISTORY : ""), 1),
      this.scrollback.packed,
      deflateRawSync(pictureWithRecentRows(this.saved) + laterOutput, { level: 1 }),
    ]);
  }

  /** The screen and some history as plain text. A line that wrapped is one line. */
  text(history: number): string {
    const { text, recentRows, isAlternate } = this.saved;
    if (history === 0 || isAlternate) return text;
    const lines = (this.scrollback.newestText(history) + recentRows.join("")).split("\r\n");
    // After the last line end comes nothing, or else the start of the screen's first line.
    const unfinished = withoutSequences(lines.pop() ?? "");
    const earlier = lines.slice(-history).map((line) => `${withoutSequences(line).trimEnd()}\n`);
    return (earlier.join("") + unfinished + text).trimEnd();
  }
}

export function sizeOf({ picture, text, recentRows }: SavedScreen): number {
  return recentRows.reduce((sum, row) => sum + row.length, picture.length + text.length);
}

function asRow(line: string): string {
  return `${line}\r\n`;
}
