/**
 * Makes Unicode bidirectional control characters visible. They could otherwise make a command or a diff read
 * differently from how it runs.
 */
export function escapeBidiControls(text: string): string {
  return text.replaceAll(
    /\p{Bidi_Control}/gu,
    (control) => `<U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}
