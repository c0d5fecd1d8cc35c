import { type App, openApp } from "../desktop/support/app.ts";
import type { Bench } from "./support/bench.ts";

const rows = {
  window: { name: "App: page asked for to usable window, nothing cached", unit: "ms", target: "1000 ms" },
  terminal: { name: "App: page asked for to live terminal, nothing cached", unit: "ms", target: "1000 ms" },
  switching: { name: "App: switching workspace, click to painted", unit: "ms", runs: 20, target: "50 ms" },
};

/** Notes when things first appear, by the page's own clock, which starts when the page is asked for. */
const NOTE_APPEARANCES = `
  window.appeared = {};
  new MutationObserver(() => {
    if (document.querySelector("nav button")) appeared.window ??= performance.now();
    if (document.querySelector(".xterm-rows")?.textContent.includes("$")) appeared.terminal ??= performance.now();
  }).observe(document, { childList: true, subtree: true });`;

export async function measure(bench: Bench) {
  await using world = await bench.world();
  await world.account.exec("git init -q -b main shop");
  await using app = await openApp(world.client, { local: false });
  await app.connect(world.alias);
  await app.newTerminal();
  await app.addProject("~/shop");
  await app.newTerminal();
  if (bench.wants(rows.window.name, rows.terminal.name)) await loading(bench, app);
  await switching(bench, app);
}

async function loading(bench: Bench, { page, terminal }: App) {
  const devtools = await page.context().newCDPSession(page);
  await page.context().unrouteAll();
  await page.addInitScript(NOTE_APPEARANCES);
  const samples: { window: number; terminal: number }[] = [];
  for (let run = 0; run < 7; run++) {
    await devtools.send("Network.clearBrowserCache");
    await page.reload();
    await terminal.filter({ hasText: "$" }).waitFor();
    samples.push(await page.evaluate("appeared"));
  }
  bench.record(rows.window, { vibex: samples.map((sample) => sample.window) });
  bench.record(rows.terminal, { vibex: samples.map((sample) => sample.terminal) });
}

async function switching(bench: Bench, app: App) {
  const goTo = async (name: string) => {
    await app.page.waitForTimeout(150);
    return app.sidebar.getByRole("button", { name, exact: true }).evaluate(async (row: HTMLElement) => {
      const start = performance.now();
      row.click();
      await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
      return performance.now() - start;
    });
  };
  await bench.compare(rows.switching, { vibex: async () => [await goTo("home"), await goTo("main")] });
}
