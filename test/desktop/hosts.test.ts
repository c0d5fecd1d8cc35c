import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import { makeBundle } from "#test/install/bundles.ts";
import { startHost } from "#test/support/host.ts";
import { shared } from "#test/support/shared.ts";
import { sshWorld } from "#test/support/world.ts";
import { openApp, savedHosts } from "./support/app.ts";
import { launchBrowser } from "./support/browser.ts";

const sshdConfig = `KbdInteractiveAuthentication yes
Match User two-factor
  KbdInteractiveAuthentication yes
  AuthenticationMethods publickey,keyboard-interactive
Match User *
  KbdInteractiveAuthentication no`;
const host = shared(() => startHost({ sshdConfig }));
const browser = shared(() => launchBrowser());

test("a host that cannot be reached says why, and an unknown key can be declined", async () => {
  await using world = await sshWorld({ host: host(), trust: false });
  await using app = await openApp(world.client, { browser: browser(), local: false });
  await app.page.getByRole("textbox", { name: "Host" }).fill("ssh -p 22 somewhere");
  await app.page.keyboard.press("Enter");
  expect(await app.page.getByRole("alert").textContent()).toContain("leave out the word ssh");

  host().proxy.refuse();
  await app.page.getByRole("textbox", { name: "Host" }).fill("test");
  await app.button(/^test-host/).click();
  await app.button("Copy diagnostics").click();
  await app.page.getByText("Copied").waitFor();
  const diagnostics = await app.page.evaluate<string>("navigator.clipboard.readText()");
  const cause = /^Error \[\w+\]: (.+)$/m.exec(diagnostics)![1];
  expect(await app.page.getByRole("alert").textContent()).toContain(cause);
  expect(await app.page.getByRole("group", { name: "Connection log" }).textContent()).toContain("Logging in");
  await app.button("Run checks").click();
  const failedCheck = app.page.getByRole("listitem").filter({ has: app.page.getByRole("img", { name: "failed" }) });
  expect(await failedCheck.textContent()).toMatch(/^login/);
  await app.screenshot("failure");
  await app.expectAccessible();

  host().proxy.restore();
  await app.button("Try again").click();
  await app.page.getByRole("dialog", { name: /^Trust/ }).waitFor();
  await app.page.reload();
  await app.dialog.getByRole("button", { name: "Cancel" }).click();
  await app.page.getByRole("main").getByText("Disconnected").waitFor();
  expect(await readFile(world.client.knownHostsFile, "utf8")).toBe("");
  // So the next start does not ask again.
  await expect.poll(() => savedHosts(world.client)).toMatchObject([{ id: world.alias, connect: false }]);
});

test("a second factor is asked for, and what is being typed when a reconnect asks again is not taken for it", async () => {
  await using world = await sshWorld({ host: host(), account: { name: "two-factor", password: "first" } });
  await using app = await openApp(world.client, { browser: browser(), local: false });
  await app.button(/^test-host/).click();
  const password = app.dialog.getByLabel(/password/i).first();
  await password.fill("first");
  await app.page.keyboard.press("Enter");
  await app.page.getByRole("heading", { name: "home" }).waitFor();
  await app.newTerminal();

  await host().exec(`echo ${world.account.name}:second | chpasswd`);
  host().proxy.cut();
  await password.waitFor();
  await app.page.keyboard.type("make test\n");
  expect(await password.inputValue()).toBe("");
  await password.fill("second");
  await app.page.keyboard.press("Enter");
  await app.page.getByRole("dialog").waitFor({ state: "detached" });
  await app.page.locator(".xterm").click();
  await app.type("echo back-$((6*7))", "back-42");
});

test("a host that asks for a password is managed from its page, and uninstalled", async () => {
  await using world = await sshWorld({ host: host(), authorize: false, account: { password: "correct horse" } });
  const { client, account, alias } = world;
  await using app = await openApp(client, { browser: browser(), local: false });
  await app.button(/^test-host/).click();
  const password = app.dialog.getByLabel(/password/i);
  expect(await password.getAttribute("type")).toBe("password");
  await password.fill("correct horse");
  await app.screenshot("password");
  await app.page.keyboard.press("Enter");
  await app.page.getByRole("heading", { name: "home" }).waitFor();
  await app.newTerminal();
  await app.type("KEPT=$((6*7)); echo set $KEPT", "set 42");

  await app.command("Manage this host");
  const status = () => client.json(["status", alias]);
  const { pids } = await status();
  await app.button("Pin").click();
  await app.button("Unpin").waitFor();
  await app.page.getByRole("region", { name: "Audit" }).getByText("terminal.create").waitFor();
  await app.screenshot("host-page");
  await app.expectAccessible();
  expect((await status()).pinned).toBe(true);
  await app.button("Upgrade").click();
  await app.page.getByText("The host already has this build").waitFor();
  await app.button("Pin").waitFor();
  await app.button("Restart").click();
  await app.page.getByText("The server was restarted.").waitFor();
  // The page has the new process only once it is connected to that.
  await app.page.getByText(RegExp(`^(?!${pids.server},)\\d+, running since`)).waitFor();

  await app.button("Pair…").click();
  await app.button("Make a code").click();
  expect(await app.page.getByRole("group", { name: "Command" }).textContent()).toMatch(
    /^vibex connect test-host --code \S+$/,
  );
  await app.button("Done").click();

  await app.button("Back up").click();
  await app.button("Restore…").waitFor();
  await account.exec("git init -q later");
  await client.output(["project", "add", alias, "later"]);
  const later = app.sidebar.getByRole("button", { name: "later", exact: true });
  await later.waitFor();
  await app.button("Restore…").click();
  await app.button("Go ahead").click();
  await app.page.getByText("The backup was restored.").waitFor();
  await later.waitFor({ state: "detached" });

  await app.sidebar.getByRole("button", { name: "home" }).click();
  await app.type("echo still $KEPT", "still 42");

  await app.command("Manage this host");
  await app.button("Uninstall…").click();
  expect(await app.dialog.textContent()).toContain('terminal "shell"');
  await app.screenshot("uninstall");
  await app.button("Go ahead").click();
  await app.page.getByText(/^Removed the server/).waitFor();
  expect(await app.sidebar.getByRole("region").count()).toBe(0);
  expect(await account.exec("ls .local/share/vibex-remote")).not.toContain("versions");
});

test("a terminal outlives an upgrade, a rollback and this device's revocation, with Electron's ciphers", async () => {
  await using world = await sshWorld({ host: host() });
  const { client, alias } = world;
  await client.output(["upgrade", alias, "--bundle", await makeBundle(client.home, "0.0.1")]);
  client.env.NODE_OPTIONS = `--import=${import.meta.resolve("./support/electron-crypto.js")}`;
  await using app = await openApp(client, { browser: browser(), local: false });
  await app.connect(alias);
  await app.newTerminal();
  await app.type("KEPT=$((6*7)); echo set $KEPT", "set 42");

  await app.command("Manage this host");
  await app.page.getByText(`Version ${CLIENT_VERSION}`).waitFor();
  await app.button("Roll back").click();
  await app.page.getByText("Version 0.0.1pinned").waitFor();
  await app.page.getByText(`Still running on version ${CLIENT_VERSION}`).waitFor();
  await app.page.getByRole("region", { name: "Server" }).getByText('terminal "shell"').waitFor();
  const { keepers } = await client.json(["status", alias]);
  const { pid } = keepers.find(({ isOtherBuild }) => isOtherBuild);
  await app.screenshot("other-build");
  await world.account.exec(`kill -STOP ${pid}`);
  await app.page.getByText(`(process ${pid})not answering`).waitFor();
  await app.screenshot("silent-keeper");
  await world.account.exec(`kill -CONT ${pid}`);
  await app.page.getByText(`Still running on version ${CLIENT_VERSION}`).waitFor();
  await app.button("Upgrade").click();
  await app.page.getByText(`Upgraded to ${CLIENT_VERSION}.`).waitFor();
  await app.page.getByText(`Version ${CLIENT_VERSION}`, { exact: true }).waitFor();

  await app.button("Run checks").click();
  await app.page.getByText("The server and the keeper answer").waitFor();
  await app.button("Copy report").click();
  await app.page.getByText("Copied").waitFor();
  expect(await app.page.evaluate("navigator.clipboard.readText()")).toContain("| attach | ok |");
  await app.screenshot("checks");

  await app.button("Revoke…").click();
  await app.dialog.getByRole("button", { name: "Revoke" }).click();
  await app.page.getByRole("main").getByText("Pair it again from the host's page.").waitFor();
  await app.screenshot("revoked");
  expect((await client.run(["term", "list", alias])).stderr).toContain("revoked");
  await app.button("Pair again").click();
  await app.page.getByRole("main").getByText("Connected", { exact: true }).waitFor();
  await app.sidebar.getByRole("button", { name: "home" }).click();
  await app.type("echo still $KEPT", "still 42");
});
