import type { Emulator, Style } from "./emulator.ts";

const PLAIN = "\x1b[m";
const COLOUR_MODE_MASK = 0x3000000;
const SIXTEEN_COLOURS = 0x1000000;
const TRUE_COLOUR = 0x3000000;

/** Writes the sequences that select styles and links. It remembers what is selected, so that only changes are sent. */
export class Pen {
  readonly #emulator: Emulator;
  #last: { fg: number; bg: number; extended?: object } = { fg: 0, bg: 0 };
  #selected = PLAIN;
  #link = "";
  #isProtected = false;

  constructor(emulator: Emulator) {
    this.#emulator = emulator;
  }

  use(style: Style): string {
    const { fg, bg } = style;
    const extended = style.hasExtendedAttrs() ? style.extended : undefined;
    if (fg === this.#last.fg && bg === this.#last.bg && extended === this.#last.extended) return "";
    this.#last = { fg, bg, extended };
    const extras = this.#emulator.extrasOf(style);
    return this.#select(selectStyle(style, extras), extras.link, Boolean(style.isProtected()));
  }

  /** For empty cells, of which only the background shows. */
  useBackground(style: Style): string {
    if (style.isBgDefault()) return this.reset();
    this.#last = { fg: -1, bg: -1 };
    return this.#select(`\x1b[0;${colour(40, style.bg)}m`, "", false);
  }

  reset(): string {
    this.#last = { fg: 0, bg: 0 };
    return this.#select(PLAIN, "", false);
  }

  #select(selected: string, link: string, isProtected: boolean): string {
    let text = "";
    // Selecting a style also ends xterm.js's protection, so that is sent again after each.
    if (selected !== this.#selected) text += selected;
    if (isProtected !== this.#isProtected || (isProtected && text)) text += `\x1b[${Number(isProtected)}"q`;
    if (link !== this.#link) text += `\x1b]8;${link || ";"}\x1b\\`;
    this.#selected = selected;
    this.#link = link;
    this.#isProtected = isProtected;
    return text;
  }
}

function selectStyle(style: Style, { underline, underlineColour }: ReturnType<Emulator["extrasOf"]>): string {
  const codes = [
    style.isBold() && 1,
    style.isDim() && 2,
    style.isItalic() && 3,
    underline && 4,
    style.isBlink() && 5,
    style.isInverse() && 7,
    style.isInvisible() && 8,
    style.isStrikethrough() && 9,
    style.isOverline() && 53,
    !style.isFgDefault() && colour(30, style.fg),
    !style.isBgDefault() && colour(40, style.bg),
  ].filter(Boolean);
  // Put the underline codes in a separate sequence, so that a terminal which cannot read colons loses only these.
  const underlineCodes = [underline > 1 && `4:${underline}`, underlineColour && selectUnderlineColour(underlineColour)];
  const underlineText = underlineCodes.filter(Boolean).join(";");
  return (codes.length > 0 ? `\x1b[0;${codes.join(";")}m` : PLAIN) + (underlineText && `\x1b[${underlineText}m`);
}

/** `packed` holds the mode and the value, as xterm.js stores a colour. */
function colour(base: 30 | 40, packed: number): string | number {
  const mode = packed & COLOUR_MODE_MASK;
  const index = packed & 255;
  if (mode === SIXTEEN_COLOURS) return base + (index < 8 ? index : index + 52);
  return mode === TRUE_COLOUR ? `${base + 8};2;${channelsOf(packed).join(";")}` : `${base + 8};5;${index}`;
}

function selectUnderlineColour(packed: number): string {
  const isTrueColour = (packed & COLOUR_MODE_MASK) === TRUE_COLOUR;
  return isTrueColour ? `58:2::${channelsOf(packed).join(":")}` : `58:5:${packed & 255}`;
}

function channelsOf(packed: number): number[] {
  return [(packed >> 16) & 255, (packed >> 8) & 255, packed & 255];
}
