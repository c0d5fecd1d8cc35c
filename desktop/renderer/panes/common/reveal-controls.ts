/** Spells out the characters that reorder text, so that a command or a change reads in the order that it runs. */
export function revealControls(text: string): string {
  return text.replaceAll(
    /\p{Bidi_Control}/gu,
    (control) => `<U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}
