// The app's own screens, at the usual size and at ten times that.
import type { Locator } from "playwright-core";
import { type App, openApp } from "../desktop/support/app.ts";
import type { Bench } from "./support/bench.ts";

const USUAL = { hosts: 50, workspaces: 10, terminals: 10, audited: 1000 };
const RUNS = 5;

/** Each gives the milliseconds from a click to a painted frame that has what was asked for. */
type Screens = Record<string, (app: App) => Promise<number>>;

const screens: Screens = {
  "host list": async (app) => {
    await toWorkspace(app, "home");
    return await clickUntil(app.button("Connect to a host"), ".candidate");
  },
  "host page": async (app) => {
    await toWorkspace(app, "home");
    return await clickUntil(row(app, "test-host"), ".audit-entry");
  },
  "command palette": async (app) => {
    const took = await clickUntil(app.button("Go to…"), "[cmdk-item]");
    await app.page.keyboard.press("Escape");
    return took;
  },
  "switching to a crowded workspace": async (app) => {
    await toWorkspace(app, "work-0");
    return await toWorkspace(app, "home");
  },
  "switching tabs": (app) =>
    clickUntil(app.page.getByRole("main").getByRole("tab", { selected: false }).last(), ".tab"),
};

export async function measure(bench: Bench) {
  const nameOf = (screen: string) => `App, with 500 hosts, 100 workspaces, 100 tabs and a full audit: ${screen}`;
  const wanted = Object.entries(screens).filter(([screen]) => bench.wants(nameOf(screen)));
  if (wanted.length === 0) return;
  const [usual, large] = [await timeScreens(bench, 1, wanted), await timeScreens(bench, 10, wanted)];
  for (const [index, [screen]] of wanted.entries()) {
    bench.record({ name: nameOf(screen), unit: "ms" }, { vibex: large[index], "a tenth of each": usual[index] });
  }
}

async function timeScreens(bench: Bench, times: number, wanted: [string, Screens[string]][]) {
  await using world = await bench.world();
  const count = (size: number) => Array.from({ length: size * times }, (_, index) => index);
  for (const index of count(USUAL.hosts)) await world.client.addConfig(`Host spare-${index}\n  HostName 127.0.0.1`);
  await world.account.exec("git init -q -b main shop");
  await using runtime = bench.runtime(world);
  const { id: project } = await runtime.call("project.add", { path: "~/shop" });
  for (const index of count(USUAL.workspaces))
    await runtime.call("workspace.create", { project, name: `work-${index}` });
  for (const index of count(USUAL.audited)) await runtime.call("project.rename", { project, name: `shop-${index}` });
  const tabs = [];
  for (const _ of count(USUAL.terminals)) {
    const { id } = await runtime.call("terminal.create", { workspace: "home" });
    tabs.push({ id: `terminal:${id}`, data: { kind: "terminal", key: id } });
  }
  const layout = JSON.stringify({ version: 1, root: { type: "tabset", tabs } });
  await runtime.call("layout.write", { workspace: "home", layout });

  await using app = await openApp(world.client, { local: false });
  await app.connect(world.alias);
  const samples: number[][] = [];
  for (const [, take] of wanted) {
    samples.push([]);
    for (let run = 0; run < RUNS; run++) samples.at(-1)?.push(await take(app));
  }
  return samples;
}

function row({ sidebar }: App, name: string): Locator {
  return sidebar.getByRole("button", { name, exact: true });
}

function toWorkspace(app: App, name: string): Promise<number> {
  return clickUntil(row(app, name), ".dock");
}

async function clickUntil(control: Locator, selector: string): Promise<number> {
  await control.page().waitForTimeout(300);
  return await control.evaluate(async (element: HTMLElement, awaited) => {
    const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const start = performance.now();
    element.click();
    do await painted();
    while (!document.querySelector(awaited) && performance.now() - start < 30_000);
    return performance.now() - start;
  }, selector);
}
