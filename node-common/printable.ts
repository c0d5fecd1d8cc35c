import { stripVTControlCharacters } from "node:util";

/**
 * Makes text from a host safe to show, by removing escape sequences, control characters and bidirectional overrides.
 */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "");
}
