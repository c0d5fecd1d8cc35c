import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, expect, test } from "vitest";
import { createClient } from "#test/support/client.ts";
import { shared } from "#test/support/shared.ts";
import { type App, openApp } from "./support/app.ts";

const world = shared(async () => {
  await using stack = new AsyncDisposableStack();
  const client = stack.use(await createClient({ SHELL: "/bin/bash" }));
  const app = stack.use(await openApp(client));
  const git = execa({ cwd: client.home, env: client.env, extendEnv: false });
  await git`git init -q -b main shop`;
  await git`git -C shop -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m First`;
  await app.connect("local");
  await app.addProject("~/shop");
  return Object.assign(stack.move(), { client, app });
});
afterEach(() => expect(world().app.errors.splice(0)).toEqual([]));

/** Makes a workspace as another client would, and goes to it with the keyboard. */
async function freshWorkspace(name: string, ...options: string[]) {
  const { client, app } = world();
  const workspace = await client.json(["workspace", "new", "local", "shop", name, ...options]);
  await app.sidebar.getByRole("button", { name, exact: true }).waitFor();
  await app.page.keyboard.press("Alt+Shift+S");
  await app.dialog.getByRole("combobox").fill(name);
  await app.dialog.getByRole("option", { name, selected: true }).waitFor();
  await app.page.keyboard.press("Enter");
  await app.page.getByRole("heading", { name }).waitFor();
  const terminals = async () =>
    (await client.json(["term", "list", "local"])).filter(({ workspaceId }) => workspaceId === workspace.id);
  return { client, app, workspace, terminals };
}

const tabsOf = (app: App) => () => app.page.getByRole("main").getByRole("tab").allTextContents();

test("tabs and splits are worked by keyboard, and plain Ctrl keys are the shell's", async () => {
  const { app, terminals } = await freshWorkspace("keys");
  await app.newTerminal();
  await app.page.keyboard.type("echo one two");
  await app.page.keyboard.press("Control+w");
  await app.type("$((6*7)); WHICH=left", "one 42");

  await app.page.keyboard.press("Alt+Shift+Backslash");
  await app.terminal.filter({ hasText: /[$#]/, hasNotText: "one 42" }).waitFor();
  await app.type("WHICH=right");
  await app.page.keyboard.press("Alt+Shift+O");
  await app.terminal.filter({ hasText: "one 42" }).waitFor();
  await app.type("echo on the $WHICH", "on the left");

  await app.page.keyboard.press("Alt+Shift+H");
  await app.sidebar.locator("[aria-current=true]:focus").waitFor();
  await app.page.keyboard.press("Tab");
  await app.button("Actions for keys").and(app.page.locator(":focus")).waitFor();
  await app.page.keyboard.press("Alt+Shift+O");
  await app.type("echo back $WHICH", "back left");

  await app.page.keyboard.press("Alt+Shift+W");
  await expect.poll(tabsOf(app)).toEqual(["shell-2"]);
  await app.type("echo on the $WHICH", "on the right");
  await app.type("exit");
  await app.page.getByRole("heading", { name: "keys" }).waitFor();
  await expect.poll(terminals).toEqual([]);
});

test("a shell that exits in a hidden workspace leaves the keyboard alone", async () => {
  const { app, client, terminals } = await freshWorkspace("hidden");
  await app.newTerminal();
  await app.type("echo first $((6*7))", "first 42");
  await app.page.keyboard.press("Alt+Shift+Backslash");
  await app.terminal.filter({ hasText: /[$#]/, hasNotText: "first 42" }).waitFor();
  await freshWorkspace("shown");
  await app.newTerminal();
  await client.output(["term", "send", "local", "shell-2", "exit", "--workspace", "hidden"]);
  await expect.poll(terminals).toHaveLength(1);
  await expect.poll(() => app.page.locator(".tab").filter({ hasText: "shell-2" }).count()).toBe(0);
  await app.type("echo still $((6*7))", "still 42");
});

test("a busy terminal can go on without its tab, and one that failed says so", async () => {
  const { app, client, terminals } = await freshWorkspace("busy");
  await app.newTerminal();
  // A script, which has the shell's own name. It begins well after the last output, and prints nothing.
  await execa("mkfifo", ["go", "began"], { cwd: client.home });
  await app.type("echo started $((6*7)); read <~/go; bash -c 'read <~/began; read'", "started 42");
  await writeFile(join(client.home, "go"), "\n");
  await writeFile(join(client.home, "began"), "");
  await app.page.keyboard.press("Alt+Shift+W");
  await app.page.getByRole("dialog", { name: "bash is still running" }).waitFor();
  await expect
    .poll(() => app.page.locator(".tab").filter({ hasText: "bash" }).allTextContents())
    .toEqual(["shell · bash"]);
  await app.screenshot("still-running");
  await app.button("Keep it running").click();
  await expect.poll(tabsOf(app)).toEqual([]);
  expect(await terminals()).toMatchObject([{ state: "running" }]);
  await app.sidebar.getByRole("button", { name: "shell", exact: true }).click();
  await app.terminal.filter({ hasText: "started 42" }).waitFor();

  await client.output(["term", "new", "local", "job", "--workspace", "busy", "--", "sh", "-c", "echo no luck; exit 3"]);
  await app.sidebar.getByRole("button", { name: "job", exact: true }).click();
  await app.page.getByText("Exited with code 3.").waitFor();
  await app.terminal.filter({ hasText: "no luck" }).waitFor();
});

test("the selected tab stays in view, and an editor keeps its place when it moves to a split", async () => {
  const { app, workspace } = await freshWorkspace("crowded");
  const names = Array.from({ length: 6 }, (_, index) => `a-file-with-a-rather-long-name-${index}.txt`);
  for (const name of names) await writeFile(join(workspace.path, name), `${"wide ".repeat(60)}\n`.repeat(200));
  for (const name of names) {
    await app.page.getByRole("treeitem", { name }).click();
    await app.page.getByRole("textbox", { name }).waitFor();
  }
  const tab = app.page.getByRole("main").getByRole("tab", { selected: true });
  const overhang = (handle: Element) =>
    Math.round(handle.getBoundingClientRect().right - handle.parentElement!.getBoundingClientRect().right);
  await expect.poll(() => tab.evaluate(overhang)).toBe(0);

  await tab.click();
  const scroller = app.page.locator(".cm-scroller", { has: app.page.locator(":focus") });
  await scroller.evaluate((element) => element.scrollTo(0, 1000));
  await scroller.getByText("60", { exact: true }).waitFor();
  expect(await scroller.evaluate(({ scrollTop }) => scrollTop)).toBe(1000);
  await app.page.keyboard.press("Alt+Shift+Backslash");
  await tab.nth(1).waitFor();
  expect(await scroller.evaluate(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop])).toEqual([0, 1000]);
});

test("a terminal is searched, takes an input method, and types the path of a dropped file", async () => {
  const { app } = await freshWorkspace("input");
  await app.newTerminal();
  await app.type("seq -f 'row %g.' 3000", "row 3000.");
  await app.page.keyboard.press("Control+Shift+F");
  await app.page.getByRole("textbox", { name: "Find in the terminal" }).fill("row 17.");
  await app.page.getByText("1 of 1").waitFor();
  await app.screenshot("find");
  await app.page.keyboard.press("Escape");
  await app.terminal.filter({ hasText: "row 17." }).waitFor();

  await app.page.keyboard.type("printf '<%s>' ");
  const devtools = await app.page.context().newCDPSession(app.page);
  await devtools.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await devtools.send("Input.insertText", { text: "日本" });
  await app.terminal.filter({ hasText: "日本" }).waitFor();
  await app.type("", "<日本>");

  await app.page.keyboard.type("wc -c < ");
  const dataTransfer = await app.page.evaluateHandle(`{
    const dropped = new DataTransfer();
    dropped.items.add(new File([new Uint8Array(700001)], "it's a $(picture).png"));
    dropped;
  }`);
  await app.terminal.dispatchEvent("drop", { dataTransfer });
  await app.terminal.filter({ hasText: ".png" }).waitFor();
  await app.type("", "700001");
});

test("a terminal follows the size of whoever used it last", async () => {
  const { app, client } = await freshWorkspace("sizes");
  await app.newTerminal();
  await using _other = client.terminal(["shell", "local", "shell", "--workspace", "sizes"], { cols: 61, rows: 17 });
  await app.page.getByText("Sized 61×17 by another viewer").waitFor();
  await app.button("Take over").click();
  await app.page.getByText("by another viewer").waitFor({ state: "detached" });
  await app.page.locator(".xterm").filter({ visible: true }).click();
  await app.type("[ $(stty size | cut -d' ' -f2) -gt 61 ] && echo wide $((6*7))", "wide 42");
});

test("names stay text, and only a web link in a terminal opens", async () => {
  const name = "<img src=x onerror=alert(1)>";
  const { app } = await freshWorkspace(name);
  expect(await app.page.locator("img[src=x]").count()).toBe(0);
  await app.newTerminal();
  await app.page.evaluate("window.opened = []; window.open = (url) => opened.push(String(url))");
  const links = [
    ["javascript:alert(1)", "script"],
    ["file:///etc/hostname", "file"],
    ["http://127.0.0.1:9/a", "web"],
  ];
  const screen = (await app.terminal.boundingBox())!;
  for (const [link, label] of links) {
    await app.type(
      `clear; printf '\\e]8;;%s\\a%s-link\\e]8;;\\a\\n' '${link}' ${label}`,
      RegExp(`${label}-link.*[$#]`),
    );
    await app.page.mouse.move(screen.x + 200, screen.y + 200);
    await app.page.mouse.click(screen.x + 20, screen.y + 8);
  }
  await expect.poll(() => app.page.evaluate("opened")).toEqual(["http://127.0.0.1:9/a"]);
});

test("deleting a workspace names what would be lost, and loses it only when told to", async () => {
  const { app, workspace } = await freshWorkspace("doomed", "--branch", "doomed");
  const draft = join(workspace.path, "draft.txt");
  await writeFile(draft, "unsaved");
  await app.sidebar.getByRole("button", { name: "doomed", exact: true }).click({ button: "right" });
  await app.screenshot("menu");
  await app.page.getByRole("menuitem", { name: "Delete…" }).click();
  await app.dialog.getByRole("checkbox", { name: /worktree/ }).check();
  await app.dialog.getByRole("group", { name: "What would be lost" }).waitFor();
  await app.screenshot("delete-workspace");
  await app.expectAccessible();
  expect(await app.button("Delete workspace").isDisabled()).toBe(true);
  expect(await readFile(draft, "utf8")).toBe("unsaved");
  await app.dialog.getByRole("checkbox", { name: "Delete it anyway" }).check();
  await app.button("Delete workspace").click();
  await app.page.getByRole("heading", { name: "home" }).waitFor();
  expect(existsSync(workspace.path)).toBe(false);
});

test("the theme is kept, and both themes are accessible", async () => {
  const { app } = await freshWorkspace("theme");
  await app.page.keyboard.press("Control+k");
  await app.dialog.waitFor();
  await app.screenshot("palette");
  await app.expectAccessible();
  await app.page.keyboard.press("Escape");
  await app.command("Settings");
  await app.dialog.getByRole("radio", { name: "Light" }).waitFor();
  await app.screenshot("settings");
  await app.dialog.getByRole("radio", { name: "Light" }).click();
  await app.expectAccessible();
  await app.page.reload();
  await app.page.getByRole("heading", { name: "theme" }).waitFor();
  expect(await app.page.evaluate("getComputedStyle(document.documentElement).colorScheme")).toBe("light");
  await app.expectAccessible();
});
