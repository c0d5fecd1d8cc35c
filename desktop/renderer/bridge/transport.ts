import { standardWebSocketTransport } from "#client/connection/web-socket-transport.ts";
import { BRIDGE_PATH, BRIDGE_PROTOCOL, type ElectronShell, SESSION_PATH } from "#desktop/bridge/shell.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Transport } from "#protocol/wire/transport.ts";

/**
 * The session secret is kept in local storage, which is separate for each port. A cookie would also be sent to every
 * forwarded port on this address.
 */
const SECRET_KEY = "vibex-session";

export async function openTransport(): Promise<Transport> {
  return window.vibexShell ? throughPreload(window.vibexShell) : await throughWebSocket();
}

function throughPreload(shell: ElectronShell): Transport {
  const transport: Transport = {
    listener: undefined,
    send: shell.connect((frame) => transport.listener?.frame(frame)),
    close() {},
  };
  return transport;
}

async function throughWebSocket(): Promise<Transport> {
  // A new link pasted into this tab differs only in its fragment, so the browser would not reload the page by itself.
  addEventListener("hashchange", () => location.reload());
  await redeemLink();
  const socket = new WebSocket(BRIDGE_PATH, [BRIDGE_PROTOCOL, localStorage.getItem(SECRET_KEY) ?? "none"]);
  await new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onclose = () => reject(new VibexError("ui_link_invalid"));
  });
  return standardWebSocketTransport(socket, new VibexError("ui_stopped"));
}

async function redeemLink(): Promise<void> {
  const token = location.hash.slice(1);
  if (!token) return;
  history.replaceState(null, "", "/");
  const response = await fetch(SESSION_PATH, { method: "POST", headers: { authorization: `Bearer ${token}` } });
  // A link works only once. If it is opened again in the same browser, keep the secret from the first time.
  if (response.ok) localStorage.setItem(SECRET_KEY, await response.text());
}
