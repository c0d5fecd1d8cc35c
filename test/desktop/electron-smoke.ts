// Needs Electron's binary and a display, which the other tests do not. Run it with `npm run test:electron`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { _electron } from "playwright-core";
import { build } from "../../scripts/build.ts";
import { createClient } from "../support/client.ts";
import { repositoryRoot } from "../support/folders.ts";
import { App } from "./support/app.ts";

const OF_THE_SESSION = ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SystemRoot", "TEMP"];

await build();
await using client = await createClient();
await client.addConfig("Host smoke-test\n  HostName 127.0.0.1");
const given = {
  ...Object.fromEntries(OF_THE_SESSION.map((name) => [name, process.env[name]])),
  ...client.env,
  VIBEX_DESKTOP_SETTINGS: JSON.stringify({ configFile: client.configFile }),
};
await using electron = await _electron.launch({
  args: [join(repositoryRoot, "dist/desktop/electron/main.js")],
  env: Object.fromEntries(Object.entries(given).flatMap(([name, value]) => (value ? [[name, value]] : []))),
});
const page = await electron.firstWindow();
page.setDefaultTimeout(300_000);
await using app = new App(page, page.url());

await app.button(/^smoke-test/).waitFor();
assert.deepEqual(await page.evaluate("[typeof require, typeof process, Object.keys(vibexShell).sort()]"), [
  "undefined",
  "undefined",
  ["connect", "onCommand", "raise"],
]);

await electron.evaluate(({ Menu }) => {
  const items = Menu.getApplicationMenu()?.items.flatMap((item) => item.submenu?.items ?? []);
  items?.find(({ label }) => label === "Settings…")?.click();
});
await page.getByRole("dialog", { name: "Settings" }).waitFor();
await page.keyboard.press("Escape");

// Windows has no `local` runtime.
if (process.platform !== "win32") {
  await app.connect("local");
  await app.newTerminal();
  await app.type("echo $((6*7))", "42");
  await page.reload();
  await app.terminal.filter({ hasText: "42" }).waitFor();
}
console.log("The app works in Electron.");
