// Makes the pictures in docs/images, of the real app on a test host. The agent in them is the scripted one.
import { join } from "node:path";
import { installScriptedAgent } from "../agents/scripted-agent.ts";
import { repositoryRoot } from "../support/folders.ts";
import { startRun } from "../support/run.ts";
import { sshWorld } from "../support/world.ts";
import { SHOP } from "./panes/samples.ts";
import { openApp } from "./support/app.ts";

const PROMPT = "Make sure that prices are never negative";
const SCRIPT = [
  "plan Read how prices are made,Clamp the price at zero,Add a test",
  "say The only source of prices is `priceOf` in **src/prices.ts**, so one change covers every caller.",
  "edit src/prices.ts export const priceOf = (product: string) => Math.max(0, product.length * 100)",
].join("; ");

await using stack = new AsyncDisposableStack();
stack.use(await startRun());
const { host, account, client } = stack.use(await sshWorld({ host: { hostname: "devbox" }, account: { name: "dev" } }));
await client.addHost("devbox", host, { account });
await account.exec("git config --global user.name Dev && git config --global user.email dev@example.com");
await account.exec("git init -qb main shop && git init -qb main website");
for (const [path, text] of Object.entries(SHOP)) await account.writeFile(`${account.home}/shop/${path}`, text);
await account.exec("cd shop && git add src && git commit -qm 'Add the cart' && git add . && git commit -qm 'Add docs'");
const translate = `sed -u 's|${PROMPT}|${SCRIPT}|' | ${await installScriptedAgent(host)}`;
await client.output(["agent", "preset", "set", "devbox", "Scripted", "--", "sh", "-c", translate]);
for (const project of ["shop", "website"]) {
  await client.output(["project", "add", "devbox", project]);
  await client.output(["workspace", "new", "devbox", project, "main"]);
}
await client.output(["workspace", "new", "devbox", "shop", "coupons", "--branch", "coupons"]);
await client.output(["term", "new", "devbox", "watch", "--workspace", "coupons", "--", "cat"]);
const { path } = await client.json(["workspace", "new", "devbox", "shop", "fix-totals", "--branch", "fix-totals"]);
await account.exec(["sed", "-i", "s/Math.round/Math.floor/", `${path}/src/cart.ts`]);

const app = stack.use(await openApp(client));
const { page } = app;
await app.connect("devbox");
await app.sidebar.getByRole("button", { name: "fix-totals", exact: true }).click();
await page.getByRole("treeitem", { name: "src" }).click();
await page.getByRole("treeitem", { name: "cart.ts" }).click();
await page.getByRole("textbox", { name: "src/cart.ts" }).waitFor();
const { id } = await client.json(["agent", "new", "devbox", "--workspace", "fix-totals", "Scripted"]);
await client.output(["agent", "prompt", "devbox", id, PROMPT, "--detach"]);
await app.sidebar.getByRole("button", { name: /^Make sure/ }).click();
await page.getByRole("region", { name: "Approval" }).waitFor();
await app.command("Split right");
await page.getByRole("tab", { name: "cart.ts" }).click();
await app.newTerminal();
await app.command("Split down");
await app.terminal.filter({ hasText: "$" }).waitFor();
await app.type("PS1='\\[\\e[1;34m\\]\\W\\[\\e[0m\\] $ '; clear");
await app.type("git log --oneline", "Add the cart");
await app.type("git diff --stat", "1 file changed");
await page.mouse.move(100, 700);
for (const colorScheme of ["light", "dark"] as const) {
  await page.emulateMedia({ colorScheme });
  await page.waitForTimeout(500);
  await page.screenshot({ path: join(repositoryRoot, "docs", "images", `workbench-${colorScheme}.png`) });
}
