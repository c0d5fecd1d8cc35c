/** Undoes every mode that a program can leave set, on the screen in use, and keeps the text and the cursor. */
export const RESET_MODES = [
  // Setting the margins or the origin mode moves the cursor, so it is saved around them.
  "\x1b7\x1b[r\x1b[?6l\x1b8",
  "\x1b[0m\x1b(B\x0f",
  // Cursor keys, keypad, insert, reverse wrap, wrap, a visible cursor of the usual shape.
  "\x1b[?1l\x1b>\x1b[4l\x1b[?45l\x1b[?7h\x1b[?25h\x1b[0 q",
  // Mouse, focus, bracketed paste, synchronized output, modified keys.
  "\x1b[?9l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1016l\x1b[?1004l\x1b[?2004l\x1b[?2026l\x1b[>4m\x1b[<99u",
].join("");

/**
 * Leaving the alternate screen restores a saved cursor even if that screen was not active, so save the cursor first.
 */
export const LEAVE_ALTERNATE_SCREEN = "\x1b7\x1b[?1049l\x1b8";

/** The lane of a terminal's stream that carries snapshots. Its output is on lane 0. */
export const SNAPSHOT_LANE = 1;
