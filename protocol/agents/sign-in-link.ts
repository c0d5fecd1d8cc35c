const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/** The http(s) links in what a program printed. */
export function findLinks(text: string): string[] {
  return [...text.matchAll(/https?:\/\/[^\s\p{Cc}"'<>]+/gu)].map(([link]) => link.replace(/[.,;)]+$/, ""));
}

/**
 * The port on the host's loopback that a sign-in link points to, directly or through a redirect parameter. The browser
 * runs on the client, so that port must be forwarded under the same number.
 */
export function callbackPort(link: string): number | undefined {
  const plain = link.replace(/%(?:25)*(3A|2F|5B|5D)/gi, (_, hex: string) => decodeURIComponent(`%${hex}`));
  const addresses = [...plain.matchAll(/https?:\/\/([\w.]+|\[::1\]):(\d{1,5})(?![\w.@])/g)];
  for (const [, name = "", digits] of addresses.reverse()) {
    const port = Number(digits);
    if (LOOPBACK_NAMES.includes(name) && port > 0 && port < 65_536) return port;
  }
  return undefined;
}
