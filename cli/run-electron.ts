import { createRequire } from "node:module";
import { execa } from "execa";
import type { HostSettings } from "#orchestrator/hosts/host-profile.ts";
import { packagePath } from "#orchestrator/package/package-path.ts";
import { VibexError } from "#protocol/errors.ts";

/** Electron's package downloads its binary, about 100 MB, when it is first asked for. */
const DOWNLOAD_TIMEOUT_MS = 300_000;

type AppSettings = Omit<HostSettings, "prompter">;

/** Resolves once the window is closed. Fails with `electron_unavailable` if Electron cannot be downloaded or run. */
export async function runElectronApp(settings: AppSettings, cancelSignal: AbortSignal): Promise<void> {
  const run = execa({ stdin: "ignore", cancelSignal, reject: false });
  const unavailable = (message: string, detail?: string) => new VibexError("electron_unavailable", message, { detail });
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw unavailable("There is no display for a window.");
  }
  const entry = await Promise.try(() => createRequire(packagePath("package.json")).resolve("electron")).catch(() => {
    throw unavailable("Electron is not installed.");
  });
  const found = await run({ timeout: DOWNLOAD_TIMEOUT_MS, lines: true })(process.execPath, [
    "--print",
    "require(process.argv[1])",
    entry,
  ]);
  const binary = found.failed ? undefined : found.stdout.at(-1);
  if (!binary) throw unavailable("Electron could not be downloaded.");
  const env = { ELECTRON_RUN_AS_NODE: undefined, VIBEX_DESKTOP_SETTINGS: JSON.stringify(settings) };
  const result = await run({ env, buffer: false })(binary, [packagePath("dist/desktop/electron/main.js")]);
  if (result.failed && !result.isCanceled) throw unavailable("Electron could not run.", result.shortMessage);
}
