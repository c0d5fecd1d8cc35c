import { createInterface } from "node:readline";
import type { Command } from "@commander-js/extra-typings";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { whenAborted } from "#protocol/wire/stream.ts";
import type { Cli } from "../cli.ts";

export function addDesktopCommands(program: Command, cli: Cli): void {
  program
    .command("desktop")
    .description("open the app in a window of its own, or in the browser where Electron cannot be had")
    .action(async () => {
      const { runElectronApp } = await import("../run-electron.ts");
      const { prompter: _, ...settings } = cli.settings;
      cli.status.show("Running the app. Its first start downloads Electron");
      try {
        await runElectronApp(settings, cli.signal);
      } catch (error) {
        if (!hasCode(error, "electron_unavailable")) throw error;
        if (cli.signal.aborted) return;
        cli.note(`${VibexError.from(error).message} Opening the app in the browser.`);
        await runInBrowser(cli, true);
      }
    });

  program
    .command("ui")
    .description("serve the app to a browser on this machine, until interrupted")
    .option("--no-open", "only print the link")
    .action(({ open }) => runInBrowser(cli, open));
}

async function runInBrowser(cli: Cli, open: boolean): Promise<void> {
  const { signal } = cli;
  const { startBrowserApp } = await import("#desktop/web/main.ts");
  const app = cli.resources.use(await startBrowserApp(cli.settings));
  const printLink = () => {
    const url = app.newLink();
    cli.print({ url }, url);
    return url;
  };
  const url = printLink();
  if (open) await app.open(url);
  if (process.stdin.isTTY && !cli.options.json) {
    cli.note("The link works once. Enter prints another. Ctrl-C closes the app, and work on hosts carries on.");
    createInterface({ input: process.stdin, terminal: false, signal }).on("line", printLink);
  }
  await whenAborted(signal);
}
