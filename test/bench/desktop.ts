import type { Locator } from "playwright-core";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { type App, openApp } from "../desktop/support/app.ts";
import type { SshWorld } from "../support/world.ts";
import type { Bench } from "./support/bench.ts";

const rows = {
  window: { name: "App: page asked for to usable window, nothing cached", unit: "ms", target: "1000 ms" },
  terminal: { name: "App: page asked for to live terminal, nothing cached", unit: "ms", target: "1000 ms" },
  switching: { name: "App: switching workspace, click to painted", unit: "ms", runs: 20, target: "50 ms" },
  tree: { name: "App: longest task scrolling a tree of 100,000 files", unit: "ms", runs: 3, target: "50 ms" },
  timeline: { name: "App: longest task scrolling a timeline of 100,000 events", unit: "ms", runs: 3, target: "50 ms" },
};

/** Notes when things first appear, by the page's own clock, which starts when the page is asked for. */
const NOTE_APPEARANCES = `
  window.appeared = {};
  new MutationObserver(() => {
    if (document.querySelector("nav button")) appeared.window ??= performance.now();
    if (document.querySelector(".xterm-rows")?.textContent.includes("$")) appeared.terminal ??= performance.now();
  }).observe(document, { childList: true, subtree: true });`;

export async function measure(bench: Bench) {
  if (!bench.wants(...Object.values(rows).map(({ name }) => name))) return;
  await using world = await bench.world();
  await world.account.exec("git init -q -b main shop && mkdir shop/many && echo many >shop/.gitignore");
  await using app = await openApp(world.client, { local: false });
  await app.connect(world.alias);
  await app.newTerminal();
  await app.addProject("~/shop");
  await app.newTerminal();
  if (bench.wants(rows.window.name, rows.terminal.name)) await loading(bench, app);
  await switching(bench, app);
  if (bench.wants(rows.tree.name)) await scrollingTree(bench, app, world);
  if (bench.wants(rows.timeline.name)) await scrollingTimeline(bench, app, world);
}

async function loading(bench: Bench, { page, terminal }: App) {
  const devtools = await page.context().newCDPSession(page);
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

async function scrollingTree(bench: Bench, app: App, { account }: SshWorld) {
  await account.exec("cd shop/many && seq -f 'file-%06g.txt' 100000 | xargs touch");
  await app.command("Show Files");
  await app.page.getByRole("treeitem", { name: "many" }).click();
  await app.page.getByRole("treeitem", { name: "file-000001.txt" }).waitFor();
  await bench.compare(rows.tree, { vibex: () => longestTask(app.page.getByRole("tree"), 3000) });
}

async function scrollingTimeline(bench: Bench, app: App, { client, alias, host }: SshWorld) {
  const { id } = await client.json([
    "agent",
    "new",
    alias,
    "--workspace",
    "main",
    "--",
    await installScriptedAgent(host),
  ]);
  await client.output(["agent", "prompt", alias, id, "rows 100000"]);
  await app.sidebar.getByRole("button", { name: /^rows 100000/ }).click();
  const timeline = app.page.getByRole("group", { name: "Timeline" });
  await timeline.getByText("Row 100000").waitFor();
  await bench.compare(rows.timeline, { vibex: () => longestTask(timeline, -300) });
}

/** Scrolls for 300 frames, and gives the longest task of the page's main thread in Chromium's trace. */
async function longestTask(list: Locator, pixelsEachFrame: number): Promise<number> {
  const browser = list.page().context().browser()!;
  await browser.startTracing(list.page(), {
    categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"],
  });
  await list.evaluate(async (scroller, pixels) => {
    const from = scroller.textContent;
    for (let frame = 0; frame < 300; frame++) {
      scroller.scrollTop += pixels;
      await new Promise(requestAnimationFrame);
    }
    if (scroller.textContent === from) throw new Error("The list did not scroll.");
  }, pixelsEachFrame);
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString());
  const main = traceEvents.find(({ name }) => name === "FireAnimationFrame");
  const tasks = traceEvents.filter(({ name, pid, tid }) => name === "RunTask" && pid === main.pid && tid === main.tid);
  return Math.max(...tasks.map(({ dur = 0 }) => dur / 1000));
}
