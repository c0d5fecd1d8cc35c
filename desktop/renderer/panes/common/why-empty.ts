/** What a picker that has no items says. `noMatch` is undefined until the host has answered. */
export function whyEmpty(online: boolean, error: Error | undefined, noMatch: string | undefined): string {
  return online ? (error?.message ?? noMatch ?? "Loading…") : "Not connected.";
}
