import { deflatePart } from "../../host/deflate-part.ts";
import { endsMidLine, MAX_BLOCK_ROWS, type SavedScreen, type ScrollbackBlock } from "../api.ts";

/** Larger blocks would compress a little better, but up to one block of each terminal waits uncompressed. */
const BLOCK_CHARACTERS = 16 * 1024;
/** What stays uncompressed in any case, so that a window that grows can take rows back from the scrollback. */
const KEPT_ROWS = 200;
const KEPT_CHARACTERS = 8 * 1024;

/** The newest rows of a scrollback, while a screen is being updated. */
export class RecentRows {
  recentRows: string[];
  startsMidLine: boolean;
  wasErased = false;

  constructor({ recentRows, startsMidLine }: Pick<SavedScreen, "recentRows" | "startsMidLine">) {
    this.recentRows = [...recentRows];
    this.startsMidLine = startsMidLine;
  }

  add(row: string): void {
    this.recentRows.push(row);
  }

  /** Makes the last row the end of its line. */
  endLine(): void {
    if (endsMidLine(this)) this.add(`${this.recentRows.pop() ?? ""}\r\n`);
  }

  erase(): void {
    this.recentRows = [];
    this.startsMidLine = false;
    this.wasErased = true;
  }

  /** Takes out and compresses as many full blocks as the older rows make. */
  takeBlocks(): ScrollbackBlock[] {
    const rows = this.recentRows;
    let firstKept = rows.length;
    for (let characters = 0; firstKept > Math.max(0, rows.length - KEPT_ROWS); firstKept--) {
      characters += rows[firstKept - 1]?.length ?? 0;
      if (characters > KEPT_CHARACTERS) break;
    }
    const blocks: ScrollbackBlock[] = [];
    let start = 0;
    let text = "";
    for (let end = 1; end <= firstKept; end++) {
      text += rows[end - 1];
      if (text.length < BLOCK_CHARACTERS && end - start < MAX_BLOCK_ROWS) continue;
      const bytes = Buffer.from(text);
      blocks.push({ packed: deflatePart(bytes).toString("base64"), rows: end - start, textBytes: bytes.length });
      this.startsMidLine = !text.endsWith("\n");
      start = end;
      text = "";
    }
    this.recentRows = rows.slice(start);
    return blocks;
  }
}
