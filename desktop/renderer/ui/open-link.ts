/** Opens a link in the user's browser. Only http and https are allowed, because links come from hosts and agents. */
export function openLink(link: string): void {
  const url = URL.parse(link);
  if (url?.protocol === "http:" || url?.protocol === "https:") window.open(url, "_blank", "noopener,noreferrer");
}
