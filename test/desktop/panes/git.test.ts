import { expect, test } from "vitest";
import { MAX_STATUS_FILES } from "#protocol/contract/git.ts";
import { SHOP } from "./samples.ts";
import { inspect, openProject, sharedApp, whileOffline } from "./world.ts";

const world = sharedApp();

test("changes are reviewed, staged by hunk, committed and found in the history", async () => {
  const { app, page, run } = await openProject(world(), "shop", SHOP);
  await run(
    `sed -i 's/product: string/sku: string/; s/" x "/" of "/' src/cart.ts && echo new >todo.txt && rm package.json`,
  );
  await page.keyboard.press("Control+Shift+G");
  await app.command("Review changes");
  const diff = page.getByRole("group", { name: "Diff" });
  await diff.getByRole("group", { name: "todo.txt", exact: true }).waitFor();
  await diff.locator(".syntax-keyword").first().waitFor();
  await inspect(app, "review");
  await app.button("Stage hunk").first().click();
  await app.button("Commit 1 file").waitFor();
  expect(await run("git diff --cached")).toContain("+  readonly sku: string;");
  expect(await run("git diff --cached")).not.toContain('" of "');

  const changes = page.getByRole("tree", { name: "Changes" });
  await changes.getByRole("treeitem", { name: "todo.txt" }).getByText("todo.txt").click();
  await page.getByRole("tab", { name: "Changes: todo.txt" }).waitFor();
  await page.keyboard.press("s");
  await page.getByText("No unstaged changes").waitFor();
  await changes.getByRole("treeitem", { name: "package.json" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Discard" }).click();
  await app.dialog.getByRole("button", { name: "Discard" }).click();
  await expect.poll(() => run("git status --porcelain")).toBe("MM src/cart.ts\nA  todo.txt");

  const message = page.getByRole("textbox", { name: "Commit message" });
  await message.fill("Call it a SKU\n\nAs the warehouse does.");
  await page.reload();
  await expect.poll(() => message.inputValue()).toBe("Call it a SKU\n\nAs the warehouse does.");
  await message.press("Control+Enter");
  await page.getByText("Committed").waitFor();
  await app.command("Git: History");
  await page.getByRole("treeitem", { name: "Call it a SKU" }).waitFor();
  await inspect(app, "history");
  await page.keyboard.press("Enter");
  await page.getByRole("group", { name: "Commit", exact: true }).getByText("As the warehouse does.").waitFor();
  await diff.getByText("sku", { exact: true }).waitFor();
  await inspect(app, "commit");
});

test("a branch is made and pushed, and a pull's conflict is resolved in the editor", async () => {
  const { app, page, run } = await openProject(world(), "team", { "list.txt": "tea\n" });
  await run("git init -q --bare ../team.git && git remote add origin ../team.git");
  await page.keyboard.press("Control+Shift+G");
  await app.button("Branch main").click();
  await app.dialog.getByRole("combobox").fill("more");
  await page.getByRole("option", { name: "Create more" }).waitFor();
  await inspect(app, "branches");
  await page.keyboard.press("Enter");
  await app.button("Branch more").waitFor();
  await app.button("Push").click();
  await page.getByText("Pushed").waitFor();

  await run(
    "git clone -qb more ../team.git ../other && cd ../other && echo milk >>list.txt && git commit -qam Milk && git push -q",
  );
  await run("echo sugar >>list.txt && git commit -qam Sugar");
  await app.command("Git: Fetch");
  await app.button("Pull 1 commit").waitFor();
  await app.button("More Git actions").click();
  await page.getByRole("menuitem", { name: "Pull and merge" }).click();
  await page.getByText("The merge has conflicts in 1 file.").waitFor();
  const file = page.getByRole("treeitem", { name: /list.txt.*conflict/ });
  await file.getByText("list.txt").click();
  await app.button("Keep both").waitFor();
  await inspect(app, "merge-conflict");
  await page.getByRole("tree", { name: "Changes" }).press("s");
  await app.dialog.getByText("It still has conflict markers.").waitFor();
  await page.keyboard.press("Escape");

  await app.button("Keep both").click();
  await page.keyboard.press("Control+s");
  await page.getByRole("img", { name: "Unsaved" }).waitFor({ state: "detached" });
  await file.hover();
  await app.button("Mark as resolved").click();
  await app.button("Continue").click();
  await app.button("Push 2 commits").click();
  await expect.poll(() => run("git -C ../team.git show more:list.txt")).toBe("tea\nsugar\nmilk");
});

test("a view that is slow to load leaves the keyboard where the user has put it since", async () => {
  const { app, page, run } = await openProject(world(), "slow", { "a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n" });
  await run("echo more | tee -a a.txt b.txt c.txt");
  await page.keyboard.press("Control+Shift+G");
  const changes = page.getByRole("tree", { name: "Changes" });
  const message = page.getByRole("textbox", { name: "Commit message" });
  const diff = page.getByRole("group", { name: "Diff" });
  await changes.getByText("b.txt").waitFor();

  await whileOffline(world(), async () => {
    await changes.getByText("a.txt").click();
    await changes.press("Enter");
    await page.getByRole("tab", { name: "Changes: a.txt" }).waitFor();
    await message.pressSequentially("Add ");
  });
  await diff.getByText("more").waitFor();
  await page.keyboard.type("more");
  expect(await message.inputValue()).toBe("Add more");

  await changes.getByText("b.txt").click();
  await diff.getByRole("group", { name: "b.txt", exact: true }).waitFor();
  await page.keyboard.press("s");
  await app.button("Commit 1 file").waitFor();
  await page.keyboard.press("s");
  await expect.poll(() => run("git status --porcelain")).toBe(" M a.txt\nM  b.txt\nM  c.txt");
});

test("staging all takes in the changes that are too many to list", async () => {
  const { app, page, run } = await openProject(world(), "many", {});
  await run(`seq ${MAX_STATUS_FILES + 2} | xargs touch`);
  await page.keyboard.press("Control+Shift+G");
  await page.getByText("Not listed: 2 more changed files.").waitFor();
  await app.button("Stage all").click();
  await app.button("Unstage all").waitFor();
  expect(await run("git ls-files | wc -l")).toBe(`${MAX_STATUS_FILES + 2}`);
  await app.button("Unstage all").click();
  await expect.poll(() => run("git ls-files | wc -l")).toBe("0");
});
