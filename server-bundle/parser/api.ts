import type { TerminalSize, ViewerRequest } from "#protocol/contract/terminals.ts";

/** A block of scrollback holds at most this many rows. */
export const MAX_BLOCK_ROWS = 256;

/** Everything about a screen except its older scrollback. The keeper stores it, and never interprets `picture`. */
export interface SavedScreen {
  readonly size: TerminalSize;
  /** Paints the visible rows, the cursor and the modes, starting at the beginning of an empty row. */
  readonly picture: string;
  /** The visible rows as plain text. */
  readonly text: string;
  /** The newest rows of the scrollback. A row that does not end in a line feed wraps into the next. */
  readonly recentRows: readonly string[];
  /** Whether the row before `recentRows` wraps into the first of them. */
  readonly startsMidLine: boolean;
  readonly isAlternate: boolean;
  /** True when there are no margins and no special character set, so that enough lines push out all before them. */
  readonly scrollsPlainly: boolean;
  /** The emulator's state that the picture does not restore. Only the parser reads it. */
  readonly hiddenState?: object;
}

export function blankScreen(size: TerminalSize): SavedScreen {
  return {
    size,
    picture: "",
    text: "",
    recentRows: [],
    startsMidLine: false,
    isAlternate: false,
    scrollsPlainly: true,
  };
}

/** Whether the last row of the scrollback wraps into the first row of the screen. */
export function endsMidLine({ recentRows, startsMidLine }: Pick<SavedScreen, "recentRows" | "startsMidLine">): boolean {
  const last = recentRows.at(-1);
  return last === undefined ? startsMidLine : !last.endsWith("\n");
}

/** Paints the recent rows and then the screen. */
export function pictureWithRecentRows(screen: SavedScreen): string {
  // Two spaces reach the next row even where a wide character left the last column empty. They are then erased.
  const joint = endsMidLine(screen) ? "  \r\x1b[2X" : "";
  return screen.recentRows.join("") + joint + screen.picture;
}

export interface ScrollbackBlock {
  /** Base64 of the text after `deflatePart`. */
  readonly packed: string;
  readonly rows: number;
  readonly textBytes: number;
}

export interface ScreenUpdate {
  readonly screen: SavedScreen;
  /** Rows that have left `recentRows`, oldest first. */
  readonly blocks: ScrollbackBlock[];
  /** The program erased the scrollback, so all blocks from before these are gone. */
  readonly erasedScrollback: boolean;
}

export interface WriteRequest {
  readonly screen: SavedScreen;
  /** Ends between escape sequences. */
  readonly output: string;
  readonly colours?: ViewerRequest["colours"];
}

export interface WriteResult extends ScreenUpdate {
  /** The parser stops early on slow output, so that other terminals get their turn. */
  readonly parsedBytes: number;
  /** Answers to the queries in the output. */
  readonly replies: string;
}

/** A parser keeps nothing between calls, so any parser can take any call, and ending one loses nothing. */
export interface ParserApi {
  readonly methods: {
    ready: { input: object; output: object };
    "screen.write": { input: WriteRequest; output: WriteResult };
    "screen.resize": { input: { screen: SavedScreen; size: TerminalSize }; output: ScreenUpdate };
  };
  readonly attachments: {
    /** Takes the bytes of one long line from an agent, and answers with a line that is safe for the keeper to parse. */
    "message.shorten": { input: object; up: never; down: never };
  };
}
