import { BrowserWindow, Menu, type MenuItemConstructorOptions } from "electron";
import { COMMAND_CHANNEL } from "./channels.ts";

const SEPARATOR = { type: "separator" } as const;

/** The page handles its own shortcuts, since only it knows when a terminal needs the key. */
export function applicationMenu(): Menu {
  const isMac = process.platform === "darwin";
  return Menu.buildFromTemplate([
    ...(isMac ? [{ role: "appMenu" } as const] : []),
    {
      label: "File",
      submenu: [
        command("New Terminal", "terminal.new"),
        command("Add a Project…", "project.add"),
        command("Connect to a Host…", "connect"),
        SEPARATOR,
        command("Close Tab", "tab.close"),
        command("Settings…", "settings"),
        ...(isMac ? [] : [SEPARATOR, { role: "quit" } as const]),
      ],
    },
    { role: "editMenu" },
    {
      label: "View",
      submenu: [
        command("All Commands…", "palette"),
        command("Switch Workspace…", "switch"),
        command("Toggle Sidebar", "sidebar"),
        command("Toggle Panel", "panel"),
        SEPARATOR,
        { role: "resetZoom" },
        { role: "zoomIn" },
        { role: "zoomOut" },
        { role: "togglefullscreen" },
        SEPARATOR,
        { role: "forceReload" },
        { role: "toggleDevTools" },
      ],
    },
    ...(isMac ? [{ role: "windowMenu" } as const] : []),
  ]);
}

function command(label: string, id: string): MenuItemConstructorOptions {
  return { label, click: () => BrowserWindow.getAllWindows()[0]?.webContents.send(COMMAND_CHANNEL, id) };
}
