import type { BrowserApp } from "#cli/run-electron.ts";
import { Desktop, type DesktopOptions } from "#desktop/host/desktop.ts";
import { clientPaths } from "#orchestrator/package/client-paths.ts";
import { serveOnLoopback } from "./server.ts";

/** The app for a browser, which `vibex ui` loads from the build. */
export async function startBrowserApp(options: DesktopOptions): Promise<BrowserApp> {
  const owned = new AsyncDisposableStack();
  const server = owned.use(await serveOnLoopback(owned.use(await Desktop.open(options))));
  return {
    newLink: server.newLink,
    async open(link) {
      const { openBrowser } = await import("./open-browser.ts");
      owned.use(await openBrowser(link, clientPaths(options.home).home));
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
