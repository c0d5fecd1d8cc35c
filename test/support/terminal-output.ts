// Generators of terminal output, for property tests.
import * as fc from "fast-check";

const sgr = (codes) => `\x1b[${codes}m`;
const style = fc
  .constantFrom(
    "0",
    "",
    "1",
    "2",
    "22",
    "3",
    "4",
    "24",
    "7",
    "27",
    "9",
    "31",
    "39",
    "92",
    "44",
    "49",
    "105",
    "38;5;200",
    "48;2;1;2;3",
    "4:3",
    "4:3;58:2::9:8:7",
    "4;58:5:100",
    "59",
  )
  .map(sgr);
const word = fc.constantFrom("a", "word ", "a-rather-long-word", "漢", "字字", "e\u0301", "🙂", " ");

/** Text, styles and line ends. */
export const plain = fc.oneof(
  { arbitrary: word, weight: 3 },
  style,
  fc.constantFrom("\r\n", "\r\n", "\r\n", "\r", "\n", "\t", "\x1b[K", "\x1b[1G", "\x1b(B"),
);
const move = fc.tuple(fc.nat(6), fc.nat(13)).map(([row, column]) => `\x1b[${row};${column}H`);
const modes = (...numbers) =>
  fc.tuple(fc.constantFrom(...numbers), fc.constantFrom("h", "l")).map(([number, set]) => `\x1b[?${number}${set}`);
const link = fc.constantFrom(";http://a/", "id=7;http://b/;c", ";", ";").map((target) => `\x1b]8;${target}\x1b\\`);
const other = fc.constantFrom(
  "\x1b[J",
  "\x1b[2J",
  "\x1b[2;4r",
  "\x1b[r",
  "\x1bM",
  "\x1b[L",
  "\x1b[M",
  "\x1b=",
  "\x1b[5 q",
  "\x1b(0",
);

/** Output whose whole effect a snapshot gives to another terminal. */
export const paintable = fc.oneof(
  { arbitrary: plain, weight: 6 },
  move,
  modes(1, 25, 1000, 1002, 1004, 1006, 1049, 2004),
  link,
  other,
);

/** Also output that sets state which only the host's emulator keeps. */
export const wellFormed = fc.oneof(
  { arbitrary: paintable, weight: 4 },
  modes(6, 7, 45, 47, 1048),
  fc.constantFrom(
    "\x1b7",
    "\x1b8",
    "\x1bH",
    "\x1b[3g",
    "\x1b)0",
    "\x0e",
    "\x0f",
    "\x1b[4h",
    "\x1b[4l",
    "\x1b[20h",
    "\x1b[20l",
    "\x1b[1;3r",
    "\x1b[2S",
    "\x1b[T",
    "\x1b[1J",
    "\x1b[3J",
    "\x1b[2@",
    "\x1b[P",
    "\x1b[3X",
    "x\x1b[3b",
    "\b",
    '\x1b[1"q',
    '\x1b[0"q',
    "\x1b[?2J",
    "\x1b[!p",
    "\x1bc",
    "\x1b]2;title\x07",
  ),
);
