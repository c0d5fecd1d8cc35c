import { Desktop, type DesktopOptions } from "#desktop/host/desktop.ts";
import { clientPaths } from "#orchestrator/package/client-paths.ts";
import { serveOnLoopback } from "./server.ts";

export interface BrowserApp extends AsyncDisposable {
  /** Makes a link that opens the app once. */
  newLink(): string;
  open(link: string): Promise<void>;
}

/** The app for a browser, as `vibex ui` runs it. */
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
