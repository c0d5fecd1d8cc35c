import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { app, BrowserWindow, dialog, Menu, powerMonitor, protocol } from "electron";
import { Desktop, type DesktopOptions } from "#desktop/host/desktop.ts";
import { clientPaths } from "#orchestrator/package/client-paths.ts";
import { VibexError } from "#protocol/errors.ts";
import { applicationMenu } from "./menu.ts";
import { guardSession, SCHEME } from "./session.ts";
import { openWindow, raise } from "./window.ts";

/** How long connections get to close properly when the app quits. */
const QUIT_TIMEOUT_MS = 2000;
/** Must match `appId` in electron-builder.yml. The installer puts that id on the app's Start menu shortcut. */
const INSTALLED_APP_ID = "dev.vibex-remote.desktop";

// Stop Windows from looking for programs such as ssh in the working folder, which may be an untrusted repository.
if (process.platform === "win32") process.env.NoDefaultCurrentDirectoryInExePath = "1";
const options = JSON.parse(process.env.VIBEX_DESKTOP_SETTINGS ?? "{}") as DesktopOptions;
delete process.env.VIBEX_DESKTOP_SETTINGS;

app.setName("Vibex Remote");
// Windows shows an app's notifications only if its id matches a shortcut in the Start menu.
if (process.platform === "win32") app.setAppUserModelId(app.isPackaged ? INSTALLED_APP_ID : process.execPath);
// Electron keeps its single-instance lock here, so each VIBEX_HOME has one instance. The folder must already exist.
const userData = join(clientPaths(options.home).home, "electron");
mkdirSync(userData, { recursive: true, mode: 0o700 });
app.setPath("userData", userData);
app.enableSandbox();
protocol.registerSchemesAsPrivileged([
  { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
]);

// Not awaited: Electron becomes ready only after this module has finished.
if (app.requestSingleInstanceLock()) start().catch(fail);
else app.quit();

async function start(): Promise<void> {
  const [desktop] = await Promise.all([Desktop.open(options), app.whenReady()]);
  guardSession();
  Menu.setApplicationMenu(applicationMenu());
  powerMonitor.on("resume", () => desktop.wake());
  app.on("second-instance", () => BrowserWindow.getAllWindows().forEach(raise));
  app.on("window-all-closed", () => app.quit());
  app.once("will-quit", (event) => {
    event.preventDefault();
    setTimeout(() => app.exit(), QUIT_TIMEOUT_MS);
    void desktop[Symbol.asyncDispose]().finally(() => app.exit());
  });
  await openWindow(desktop);
}

function fail(thrown: unknown): void {
  const { message, next } = VibexError.from(thrown);
  dialog.showErrorBox(message, next);
  app.exit(1);
}
