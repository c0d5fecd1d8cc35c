import { stripVTControlCharacters } from "node:util";

/** Makes a host's text safe to show: nothing in it can drive the terminal or reorder what stands around it. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "");
}
