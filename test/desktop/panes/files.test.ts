import { expect, test } from "vitest";
import { closedPort } from "#test/support/proxy.ts";
import { runtimeOf } from "#test/support/runtime.ts";
import { CART, HOSTILE_MARKDOWN, PIXEL, SHOP } from "./samples.ts";
import { editSaveConflictCommit, openFile, pickFile } from "./steps.ts";
import { inspect, openProject, sharedApp, whileOffline } from "./world.ts";

const world = sharedApp();

test("a file is edited, saved, merged with the host's change and committed", async () => {
  const { app, folder, page } = await openProject(world(), "shop", SHOP);
  await page.getByRole("treeitem", { name: "src" }).click();
  await page.getByRole("treeitem", { name: "cart.ts" }).click();
  await page.locator(".syntax-keyword").first().waitFor();
  await page.keyboard.press("Control+f");
  await page.keyboard.type("lines");
  await inspect(app, "editor");
  await page.keyboard.press("Escape");
  await editSaveConflictCommit(app, world(), folder, "src/cart.ts");
});

test("unsaved text outlives a drop and a reload, and closing its tab asks", async () => {
  const { app, page, run, host } = await openProject(world(), "drafts", { "a.txt": "first\r\n", "b.txt": "x\r\ny\n" });
  await app.command("Open notebook");
  const notebook = page.getByRole("textbox", { name: "Notebook" });
  await notebook.waitFor();
  await whileOffline(world(), async () => {
    await notebook.fill("# Plan");
    await page.getByText("Not saved yet").waitFor();
    await inspect(app, "notebook-offline");
  });
  await page.getByText("Saved", { exact: true }).waitFor();
  await using runtime = runtimeOf(world());
  expect((await runtime.call("notebook.read", { workspace: "drafts/main" })).text).toBe("# Plan");

  const editor = await openFile(app, "a.txt");
  await page.keyboard.type("online\n");
  await whileOffline(world(), async () => {
    await page.keyboard.type("offline\n");
    await page.reload();
    await page.getByRole("contentinfo").getByText("Reconnecting").waitFor();
  });
  await editor.getByText("offline").waitFor();
  expect(await run("cat a.txt")).toBe("first\r");

  // The dialog is cancelled while its save is on the way, and typing goes on.
  await page.keyboard.press("Alt+Shift+W");
  await app.dialog.getByRole("button", { name: "Save" }).waitFor();
  host.proxy.stall();
  await app.dialog.getByRole("button", { name: "Save" }).click();
  await app.button("Cancel").click();
  await editor.press("Control+End");
  await page.keyboard.type("late");
  host.proxy.restore();
  await expect.poll(() => run("cat a.txt")).toContain("offline");

  await page.keyboard.press("Alt+Shift+W");
  await app.dialog.getByRole("button", { name: "Save" }).waitFor();
  await inspect(app, "unsaved-dialog");
  await page.keyboard.press("Enter");
  await page.getByRole("tab", { name: "a.txt" }).waitFor({ state: "detached" });
  expect(await run("tr '\\r\\n' RN <a.txt")).toBe("onlineRNofflineRNfirstRNlate");

  await openFile(app, "a.txt");
  await page.keyboard.type("x");
  await run("rm a.txt");
  await app.button("Create it again").click();
  await expect.poll(() => run("tr '\\r\\n' RN <a.txt || true")).toBe("xonlineRNofflineRNfirstRNlate");

  const mixed = await openFile(app, "b.txt");
  await run("echo z >>b.txt");
  await mixed.getByText("z").waitFor();
  await page.keyboard.press("End");
  await page.keyboard.type("vw");
  await run("rm b.txt");
  await app.button("Create it again").click();
  await expect.poll(() => run("tr '\\r\\n' RN <b.txt || true")).toBe("xvwRNyNzN");
});

test("the tree is worked by keyboard and follows the host, and search leads to the match", async () => {
  const { app, page, run } = await openProject(world(), "tree", SHOP);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tree = page.getByRole("tree", { name: "Files" });
  const browse = async () => {
    await press("Control+Shift+E");
    await tree.and(page.locator(":focus")).waitFor();
  };
  const answer = async (text: string) => {
    await app.dialog.getByRole("textbox").fill(text);
    await press("Enter");
    await page.getByRole("dialog").waitFor({ state: "detached" });
  };
  await browse();
  await press("Home", "ArrowRight");
  await tree.getByRole("treeitem", { name: "cart.ts" }).waitFor();
  await press("Insert");
  await answer("deep/new.ts");
  await page.getByRole("textbox", { name: "src/deep/new.ts" }).fill("unsaved");
  await tree.getByRole("treeitem", { name: "new.ts untracked", selected: true }).waitFor();

  await browse();
  await press("ArrowLeft", "F2");
  await answer("../lib");
  await page.getByRole("textbox", { name: "lib/new.ts" }).getByText("unsaved").waitFor();
  await run("touch src/zebra.ts");
  await tree.getByRole("treeitem", { name: "zebra.ts" }).waitFor();
  await browse();
  await press("z", "Delete");
  await app.dialog.getByRole("button", { name: "Delete" }).click();
  await tree.getByRole("treeitem", { name: "zebra.ts" }).waitFor({ state: "detached" });
  expect(await run("git status --porcelain -uall")).toBe("?? lib/new.ts");

  await press("Control+p");
  await app.dialog.getByRole("combobox").fill("s");
  await page.getByRole("option", { name: "prices.ts" }).waitFor();
  await inspect(app, "quick-open");
  await press("Escape");
  await pickFile(app, "./src/cart.ts:9:3:");
  await tree.getByRole("treeitem", { name: "cart.ts", selected: true }).waitFor();
  await expect.poll(() => page.locator(".cm-content:focus .cm-activeLine").textContent()).toBe(CART.split("\n")[8]);

  await press("Control+Shift+F");
  await page.getByRole("textbox", { name: "Find in files" }).fill("priceof");
  await page.getByText("3 lines in 2 files").waitFor();
  await inspect(app, "search");
  await press("ArrowDown", "End", "Enter");
  await page.getByRole("textbox", { name: "src/prices.ts" }).waitFor();
  await expect.poll(() => page.evaluate("getSelection().toString()")).toBe("priceOf");
  await app.button("Regular expression").click();
  await page.getByRole("textbox", { name: "Find in files" }).fill("(");
  await page.getByRole("complementary").getByRole("alert").waitFor();
});

test("previews show Markdown and images, and a file's text and name stay text", async () => {
  const name = "<img src=x onerror=window.ran=1>.txt";
  const { app, page } = await openProject(world(), "previews", {
    "docs/guide.md": `---\ntitle: Guide\n---\n# Guide\n\nRun \`npm start\`.\n\n- [x] Cart\n- [ ] Checkout\n\n| Item | Price |\n|---|---|\n| Tea | 3 |\n\n\`\`\`ts\nconst sum = total([]);\n\`\`\`\n\n![dot](../dot.png) [The cart](../cart.ts#L9)\n\n${HOSTILE_MARKDOWN}`,
    "dot.png": PIXEL,
    "cart.ts": CART,
    "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.ran=1"/>',
    "data.bin": Buffer.from([0, 255, 0]),
    [name]: "",
  });
  await page.keyboard.press("Control+Shift+E");
  await page.getByRole("treeitem", { name }).click();
  await page.getByRole("tab", { name }).waitFor();
  await openFile(app, "docs/guide.md");
  await page.getByRole("radio", { name: "Preview" }).click();
  const preview = page.getByRole("group", { name: "Preview" });
  await preview.getByRole("img", { name: "dot" }).waitFor();
  await preview.locator(".syntax-keyword").first().waitFor();
  expect(await preview.textContent()).toContain("<script>window.ran = 1</script>");
  expect(await preview.getByRole("link").allTextContents()).toEqual(["The cart", "web link", "tracker"]);
  expect(await preview.locator("img, script").count()).toBe(1);
  expect(await preview.getByRole("heading").allTextContents()).toEqual(["Guide"]);
  await inspect(app, "markdown");
  await preview.getByRole("link", { name: "The cart" }).click();
  await expect.poll(() => page.locator(".cm-content:focus .cm-activeLine").textContent()).toBe(CART.split("\n")[8]);

  await openFile(app, "logo.svg");
  await page.getByRole("radio", { name: "Preview" }).click();
  await page.getByRole("img", { name: "logo.svg" }).waitFor();
  await pickFile(app, "dot.png");
  await page.getByText("1 × 1").waitFor();
  await inspect(app, "image");
  await pickFile(app, "data.bin");
  await page.getByText("iconv").waitFor();
  await app.screenshot("binary");
  expect(await page.evaluate("window.ran")).toBeUndefined();
});

test("a listening port is previewed, and its page cannot reach into the app", async () => {
  const html = "<body><script>try { top.ran = 1 } catch (error) { document.write(error.name) }</script>";
  const { app, page, folder } = await openProject(world(), "site", {
    "serve.cjs": `require("http").createServer((_, out) => out.setHeader("content-type", "text/html").end(${JSON.stringify(html)})).listen(process.argv[2], "127.0.0.1")`,
  });
  await page.getByRole("tab", { name: "Ports" }).click();
  await page.getByText("Nothing is listening").waitFor();
  const { client, alias, account } = world();
  const node = await account.exec(`readlink /proc/${(await client.json(["status", alias])).pids.server}/exe`);
  const port = await closedPort();
  await client.output(["term", "new", alias, "site", "--", node, `${folder}/serve.cjs`, `${port}`]);
  await page
    .getByRole("listitem", { name: `Port ${port}` })
    .getByRole("button", { name: "Preview" })
    .click();
  await page.frameLocator("iframe").getByText("SecurityError").waitFor();
  await inspect(app, "ports");
  await app.button("Stop forwarding").click();
  await page.getByText(`Port ${port} is not forwarded`).waitFor();
});
