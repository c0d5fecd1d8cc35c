import type { Browser, Locator, Page } from "playwright-core";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { CART } from "../desktop/panes/samples.ts";
import { openApp } from "../desktop/support/app.ts";
import { launchBrowser } from "../desktop/support/browser.ts";
import type { Bench } from "./support/bench.ts";

const COUNT = 100_000;
const STEPS = 150;

interface TraceEvent {
  readonly name: string;
  readonly pid: number;
  readonly tid: number;
  /** In microseconds: on the clock, and on the processor. */
  readonly dur?: number;
  readonly tdur?: number;
  readonly args?: { readonly name?: string };
}

export async function measure(bench: Bench) {
  await using world = await bench.world();
  await using browser = await launchBrowser();
  await using app = await openApp(world.client, { browser, local: false });
  const { page } = app;
  const record = async (name: string, target: string, action: () => Promise<unknown>) =>
    bench.record({ name: `Longest task, ${name}`, unit: "ms", target }, await longestTask(browser, page, action));
  await app.button(/^test-host/).click();

  if (bench.wants("tree")) {
    await world.account.exec(`mkdir many && cd many && seq -f file-%g.ts ${COUNT} | xargs touch`);
    const tree = page.getByRole("tree", { name: "Files" });
    await tree.getByText("many").waitFor();
    await record("opening a folder of 100,000 files in the tree", "50 ms", async () => {
      await tree.getByText("many").click();
      await tree.getByText("file-1.ts").waitFor();
    });
    await record("scrolling a 100,000-file tree", "50 ms", () => scroll(page, tree, 1));
    await tree.press("End");
    await tree.getByText(`file-${COUNT}.ts`).waitFor();
  }

  if (bench.wants("editor", "Markdown")) {
    const step =
      "## A step\n\nSome **bold** text and `code`.\n\n1. Run:\n\n   ```ts\n   const sum = total([]);\n   ```\n\n";
    await world.account.writeFile(`${world.account.home}/large.ts`, CART.repeat(Math.ceil(5e6 / CART.length)));
    await world.account.writeFile(`${world.account.home}/long.md`, `${step.repeat(90_000 / step.length)}# End`);
    const open = async (name: string) => {
      await page.keyboard.press("Alt+Shift+P");
      await app.dialog.getByRole("combobox").fill(name);
      await page.keyboard.press("Enter");
      await page.locator(`[aria-label="${name}"]:focus`).waitFor();
    };
    await record("opening a 5 MB file in the editor", "", () => open("large.ts"));
    await record("typing in a 5 MB file in the editor", "", () =>
      page.keyboard.type("const twenty = chars", { delay: 60 }),
    );
    await open("long.md");
    await record("previewing 90,000 characters of Markdown", "", async () => {
      await page.getByRole("radio", { name: "Preview" }).click();
      await page.locator(".markdown h1").waitFor();
    });
  }

  if (bench.wants("timeline")) {
    await using runtime = bench.runtime(world);
    const { id: agent, name } = await runtime.call("agent.create", {
      command: [await installScriptedAgent(world.host)],
    });
    await app.sidebar.getByRole("button", { name, exact: true }).click();
    await page.getByText("It works on the host").waitFor();
    // A view that is open while they arrive holds all of them. One that is opened later holds only a page.
    await runtime.call("agent.prompt", { agent, text: `rows ${COUNT}` });
    const timeline = page.getByRole("group", { name: "Timeline" });
    await timeline.getByText(`Row ${COUNT}`).waitFor({ timeout: 600_000 });
    await record("scrolling a 100,000-event timeline", "50 ms", () => scroll(page, timeline, -1));
    await page.reload();
    await timeline.getByText(`Row ${COUNT}`).waitFor();
    await record("scrolling up a timeline as its pages load", "50 ms", () => scroll(page, timeline, -1));
  }

  if (bench.wants("diff")) {
    const commit = "git -c user.name=Ada -c user.email=ada@example.com commit -qm First";
    await world.account.exec(`git init -qb main shop && cd shop && touch a.ts && git add . && ${commit}`);
    await world.account.exec("cd shop && seq -f 'const a%g = 1;' 50000 >a.ts && seq -f new-%g.ts 10000 | xargs touch");
    await app.addProject(`${world.account.home}/shop`);
    const diff = page.getByRole("group", { name: "Diff" });
    await record("opening a 50,000-line diff among 10,000 changed files", "50 ms", async () => {
      await page.keyboard.press("Control+Shift+G");
      await page.locator(".list-row", { hasText: "a.ts" }).filter({ visible: true }).click();
      await page.locator(".diff-line").first().waitFor();
    });
    await record("scrolling a 50,000-line diff", "50 ms", () => scroll(page, diff, 1));
  }
}

/** With the wheel, and then as when the scroll bar is dragged from one end to the other. */
async function scroll(page: Page, list: Locator, direction: 1 | -1) {
  const nextFrame = () => page.evaluate("new Promise(requestAnimationFrame)");
  const element = (await list.elementHandle())!;
  await element.hover();
  for (let step = 0; step < STEPS; step++) {
    await page.mouse.wheel(0, direction * 200);
    await nextFrame();
  }
  for (let step = 1; step <= STEPS; step++) {
    const fraction = direction > 0 ? step / STEPS : 1 - step / STEPS;
    await element.evaluate((node, part) => node.scrollTo(0, node.scrollHeight * part), fraction);
    await nextFrame();
  }
}

/** Of the page's main thread. The two figures differ by the time that it waited for a processor. */
async function longestTask(browser: Browser, page: Page, action: () => Promise<unknown>) {
  await browser.startTracing(page, { categories: ["toplevel", "__metadata"] });
  await action();
  const events: TraceEvent[] = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const threads = events.filter(({ args }) => args?.name === "CrRendererMain");
  const tasks = events.filter(
    ({ name, pid, tid }) => name.endsWith("RunTask") && threads.some((main) => main.pid === pid && main.tid === tid),
  );
  if (tasks.length === 0) throw new Error("The trace has no task of the page.");
  const longest = (field: "dur" | "tdur") => [tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000];
  return { vibex: longest("dur"), "on the processor": longest("tdur") };
}
