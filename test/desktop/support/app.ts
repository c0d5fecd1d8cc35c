import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import axe from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import { Storage } from "#desktop/host/storage.ts";
import type { Client } from "#test/support/client.ts";
import { fetchOutsideChromium, launchBrowser } from "./browser.ts";

const TIMEOUT_MS = Number(process.env.VIBEX_TEST_TIMEOUT_MS ?? 120_000);
const LARGE = { width: 1440, height: 900 };
const SMALL = { width: 900, height: 600 };

/** Runs `vibex ui` as this client, and gives its link. */
export async function serveApp(client: Client): Promise<{ url: string } & AsyncDisposable> {
  const ui = client.spawn(["--json", "ui", "--no-open"]);
  const ended = ui.then(({ stderr }) => Promise.reject(new Error(`vibex ui ended: ${stderr}`)));
  const [line] = await Promise.race([once(createInterface({ input: ui.stdout }), "line"), ended]);
  return {
    url: JSON.parse(line).url,
    async [Symbol.asyncDispose]() {
      ui.kill("SIGTERM");
      await ui;
    },
  };
}

/** Leaves this client as one whose user has taken `local` off the list, which saves installing it. */
export async function startWithoutHosts(client: Client): Promise<Client> {
  await storageOf(client).set(`hosts ${client.configFile}`, "[]");
  return client;
}

/** The list that the app's next start would begin with. */
export async function savedHosts(client: Client): Promise<unknown> {
  return JSON.parse((await storageOf(client).get(`hosts ${client.configFile}`)) ?? "null");
}

function storageOf({ vibexHome }: Client): Storage {
  return new Storage(join(vibexHome, "desktop"));
}

/** The app in Chromium, on its first screen. Disposing of it fails if the page has logged an error. */
export async function openApp(client: Client, { browser, local = true }: { browser?: Browser; local?: boolean } = {}) {
  if (!local) await startWithoutHosts(client);
  await using stack = new AsyncDisposableStack();
  const server = stack.use(await serveApp(client));
  const { url } = server;
  const context = await (browser ?? stack.use(await launchBrowser())).newContext({
    viewport: LARGE,
    colorScheme: "dark",
    permissions: ["clipboard-read", "clipboard-write", "notifications"],
  });
  stack.use(context).setDefaultTimeout(TIMEOUT_MS);
  await fetchOutsideChromium(context);
  const page = await context.newPage();
  const app = new App(page, url);
  await page.goto(url);
  await app.sidebar.waitFor().catch(async (cause) => {
    throw new Error(`The app did not open:\n${await page.textContent("body")}\n${app.errors.join("\n")}`, { cause });
  });
  app.owned.use(stack.move());
  return Object.assign(app, { server });
}

export class App implements AsyncDisposable {
  readonly page: Page;
  readonly url: string;
  /** What the page has logged or thrown. A test that expects one takes it out. */
  readonly errors: string[] = [];
  readonly owned = new AsyncDisposableStack();

  constructor(page: Page, url: string) {
    this.page = page;
    this.url = url;
    page.on("pageerror", (error) => this.errors.push(error.stack ?? error.message));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  get sidebar(): Locator {
    return this.page.getByRole("navigation", { name: "Hosts and workspaces" });
  }

  get dialog(): Locator {
    return this.page.getByRole("dialog").last();
  }

  /** The rows of the terminal that has the keyboard. */
  get terminal(): Locator {
    return this.page.locator(".xterm:focus-within .xterm-rows");
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** Runs the palette's best match. */
  async command(title: string): Promise<void> {
    // Shortcuts do nothing while a dialog is open.
    await this.page.getByRole("dialog").first().waitFor({ state: "detached" });
    await this.page.keyboard.press("Control+Shift+P");
    const palette = this.page.getByRole("dialog", { name: "Command palette" });
    await palette.getByRole("combobox").fill(title);
    await palette.getByRole("option", { name: title }).first().click();
    await palette.waitFor({ state: "detached" });
  }

  /** Connects to a host that asks nothing, and waits for its home workspace. */
  async connect(target: string): Promise<void> {
    await this.button("Connect to a host").click();
    await this.page.getByRole("textbox", { name: "Host" }).fill(target);
    await this.page.keyboard.press("Enter");
    await this.button("New tab").first().waitFor();
  }

  /** Imports a repository on the shown host, and waits for the workspace on its root. */
  async addProject(path: string): Promise<void> {
    await this.command("Add a project");
    await this.dialog.getByRole("textbox", { name: "Folder" }).fill(path);
    await this.button("Add project").click();
    await this.page.getByRole("dialog").waitFor({ state: "detached" });
    await this.page.getByRole("heading", { name: "main" }).waitFor();
  }

  /** Opens a terminal, and waits for its prompt. */
  async newTerminal(): Promise<void> {
    const tabs = this.page.getByRole("main").getByRole("tab");
    const before = await tabs.count();
    await this.command("New terminal");
    await tabs.nth(before).waitFor();
    await this.terminal.filter({ hasText: /[$#]/ }).waitFor();
  }

  /** Types a line into the terminal that has the keyboard, and waits for it to show `expected`. */
  async type(line: string, expected?: string | RegExp): Promise<void> {
    await this.terminal.waitFor();
    await this.page.keyboard.type(line);
    await this.page.keyboard.press("Enter");
    if (expected) await this.terminal.filter({ hasText: expected }).waitFor();
  }

  /** Fails on a serious or critical finding of axe-core. */
  async expectAccessible(): Promise<void> {
    if (!(await this.page.evaluate("'axe' in window"))) await this.page.evaluate(axe.source);
    // A dimmed terminal is an inactive control, which needs no contrast.
    const run = "axe.run({ exclude: ['[data-dimmed=true] .xterm'] }, { resultTypes: ['violations'], iframes: false })";
    const { violations } = await this.page.evaluate<axe.AxeResults>(run);
    const findings = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    if (findings.length > 0) throw new Error(`The page is not accessible:\n${findings.join("\n\n")}`);
  }

  /** With `VIBEX_SCREENSHOTS` set to a folder, puts this screen there in both themes and at both sizes. */
  async screenshot(name: string): Promise<void> {
    const folder = process.env.VIBEX_SCREENSHOTS;
    if (!folder) return;
    for (const size of [SMALL, LARGE]) {
      await this.page.setViewportSize(size);
      for (const colorScheme of ["light", "dark"] as const) {
        await this.page.emulateMedia({ colorScheme });
        // Terminals are resized by way of their host.
        await this.page.waitForTimeout(250);
        await this.page.screenshot({ path: join(folder, `${name}-${colorScheme}-${size.width}.png`) });
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const errors = [...this.errors];
    const folder = process.env.VIBEX_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: join(folder, "last.png") });
    await this.owned.disposeAsync();
    if (errors.length > 0) throw new Error(`The page logged errors:\n${errors.join("\n")}`);
  }
}
