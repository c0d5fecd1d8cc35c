import { bridge } from "../bridge/connection.ts";
import { openLink } from "../ui/open-link.ts";

const LOOPBACK = new Set(["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "[::]"]);

/** In a program's output, `localhost` means the remote host, so forward that port before opening the link. */
export async function openTerminalLink(host: string, link: string): Promise<void> {
  const url = URL.parse(link);
  if (!url || !/^https?:$/.test(url.protocol)) return;
  if (host !== "local" && LOOPBACK.has(url.hostname)) {
    const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
    url.port = String((await bridge().call("forward.open", { host, port })).localPort);
    if (url.hostname !== "localhost") url.hostname = "127.0.0.1";
  }
  openLink(url.href);
}
