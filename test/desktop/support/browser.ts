import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Starts the Chromium on PATH, or the one that `VIBEX_TEST_CHROMIUM` names. */
export function launchBrowser(args = ["--disable-gpu"]): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.VIBEX_TEST_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("These tests need Chromium. Install it, or set VIBEX_TEST_CHROMIUM.");
  return chromium.launch({ executablePath, args: [...args, "--disable-background-networking"] });
}
