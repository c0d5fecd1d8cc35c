/** The message for a picker with no items. Pass `noMatch` only once the host has answered. */
export function emptyPickerMessage(online: boolean, error: Error | undefined, noMatch: string | undefined): string {
  return online ? (error?.message ?? noMatch ?? "Loading…") : "Not connected.";
}
