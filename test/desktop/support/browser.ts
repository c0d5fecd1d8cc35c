import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContext, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Starts the Chromium on PATH, or the one that `VIBEX_TEST_CHROMIUM` names. */
export function launchBrowser(args = ["--disable-gpu"]): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.VIBEX_TEST_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("These tests need Chromium. Install it, or set VIBEX_TEST_CHROMIUM.");
  return chromium.launch({ executablePath, args: [...args, "--disable-background-networking"] });
}

/**
 * Chromium fails every request under way, loopback included, when a network interface comes or goes, as one does with
 * each container of another test. The same requests and replies go through Node instead. WebSockets are not affected.
 */
export async function fetchOutsideChromium(context: BrowserContext): Promise<void> {
  // A page that came this way has no address, so Chromium takes it for a public one.
  await context.grantPermissions(["local-network-access"]);
  await context.route("http://127.0.0.1:*/**", async (route) => {
    try {
      await route.fulfill({ response: await route.fetch({ maxRedirects: 0, timeout: 0 }) });
    } catch {
      await route.abort().catch(() => {});
    }
  });
}
