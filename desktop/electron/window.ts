import { BrowserWindow, type MessagePortMain, nativeTheme, shell } from "electron";
import type { Desktop } from "#desktop/host/desktop.ts";
import { serveWindow } from "#desktop/host/serve-window.ts";
import { packagePath } from "#orchestrator/package/package-path.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Transport } from "#protocol/wire/transport.ts";
import { BRIDGE_CHANNEL, RAISE_CHANNEL } from "./channels.ts";
import { APP_URL } from "./session.ts";

export async function openWindow(desktop: Desktop): Promise<void> {
  const window = new BrowserWindow({
    width: 1440,
    height: 900,
    minWidth: 820,
    minHeight: 480,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#131417" : "#f6f6f7",
    webPreferences: {
      preload: packagePath("dist/desktop/electron/preload.cjs"),
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      // The spell checker would download dictionaries.
      spellcheck: false,
    },
  });
  const { webContents } = window;
  webContents.on("will-navigate", (event) => event.preventDefault());
  webContents.setWindowOpenHandler(({ url }) => {
    if (/^https?:\/\//.test(url)) shell.openExternal(url).catch(() => {});
    return { action: "deny" };
  });
  webContents.ipc.on(RAISE_CHANNEL, () => raise(window));
  webContents.ipc.on(BRIDGE_CHANNEL, ({ senderFrame, ports: [port] }) => {
    const isOurPage = senderFrame?.parent === null && senderFrame.url.startsWith(APP_URL);
    if (port && isOurPage) serveWindow(desktop, portTransport(port));
  });
  await window.loadURL(APP_URL);
}

export function raise(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
}

/**
 * A transport on a page's message port. The port closes with the page, so a reload ends the page's calls and streams.
 */
function portTransport(port: MessagePortMain): Transport {
  const transport: Transport = {
    listener: undefined,
    send: (frame) => port.postMessage(frame),
    close: () => port.close(),
  };
  port.on("message", ({ data }: { data: unknown }) => {
    if (typeof data === "string" || data instanceof Uint8Array) transport.listener?.frame(data);
  });
  port.on("close", () => transport.listener?.closed(new VibexError("connection_lost")));
  port.start();
  return transport;
}
