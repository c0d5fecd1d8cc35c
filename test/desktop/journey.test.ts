import { execa } from "execa";
import { expect, test } from "vitest";
import { type SshWorld, sshWorld } from "#test/support/world.ts";
import { agentTurnWithApproval, editSaveConflictCommit } from "./panes/steps.ts";
import { type App, openApp } from "./support/app.ts";

test("a day's work over SSH survives a cut, a reload and a reboot", async () => {
  await using world = await sshWorld({ trust: false });
  await world.account.exec(
    "git config --global user.name Test && git config --global user.email test@example.com && " +
      "git init -q -b main shop && cd shop && echo one >notes.txt && git add . && git commit -qm First",
  );
  await using app = await openApp(world.client);

  await connectForTheFirstTime(app, world);
  await importProject(app);
  const worktree = await makeWorktreeWorkspace(app, world);

  await editSaveConflictCommit(app, world, worktree);
  await notifiedOf(app, () => agentTurnWithApproval(app, world, worktree));

  await app.newTerminal();
  await app.type('export KEPT=$((6*7)); echo "in $PWD 漢字"', `in ${worktree} 漢字`);
  await app.command("Split right");
  await app.page.getByRole("group", { name: "Timeline" }).waitFor();
  await app.screenshot("terminals");
  await app.expectAccessible();

  await recoverFromCut(app, world);
  await reload(app, world);
  await recoverFromReboot(app, world, worktree);
});

async function connectForTheFirstTime(app: App, { host, alias }: SshWorld) {
  const listed = app.page.getByRole("region", { name: "Known hosts" }).getByRole("button", { name: alias });
  await listed.waitFor();
  await app.screenshot("first-run");
  await app.expectAccessible();
  await listed.click();
  const { stdout } = await execa("ssh-keygen", ["-lf", "-"], { input: await host.hostKey() });
  expect(await app.dialog.textContent()).toContain(stdout.split(" ")[1]);
  expect(await app.page.locator("[aria-current=step]").textContent()).toBe("Logging in");
  await app.screenshot("host-key");
  await app.expectAccessible();
  await app.button("Trust and connect").click();
  await app.screenshot("steps");
  await app.page.getByRole("heading", { name: "home" }).waitFor();
  await app.screenshot("empty-workspace");
}

async function importProject(app: App) {
  await app.command("Add a project");
  await app.dialog.getByRole("button", { name: "shop Git" }).waitFor();
  await app.screenshot("add-project");
  await app.expectAccessible();
  await app.dialog.getByRole("button", { name: "shop Git" }).click();
  await app.button("Add project").click();
  await app.page.getByRole("heading", { name: "main" }).waitFor();
}

async function makeWorktreeWorkspace(app: App, { account }: SshWorld) {
  await app.command("New workspace in shop");
  await app.dialog.getByRole("textbox", { name: "Name" }).fill("Fix checkout");
  await app.screenshot("new-workspace");
  await app.expectAccessible();
  await app.page.keyboard.press("Enter");
  await app.page.getByRole("heading", { name: "Fix checkout" }).waitFor();
  const listed = await account.exec("git -C shop worktree list");
  expect(listed).toContain("[fix-checkout]");
  return listed.split("\n")[1].split(" ")[0];
}

/** Runs an agent's turn as if the window were in the background, then follows a notification back to the agent. */
async function notifiedOf(app: App, turn: () => Promise<unknown>) {
  await app.page.evaluate(`{
    document.hasFocus = () => false;
    window.shown = [];
    Notification = class extends Notification {
      constructor(...given) { shown.push(super(...given)); }
    };
  }`);
  await turn();
  await expect
    .poll(() => app.page.evaluate("shown.map(({ title }) => title).join()"))
    .toMatch(/waits for you.*has stopped/);
  await app.page.evaluate("delete document.hasFocus");
  await app.sidebar.getByRole("region", { name: "test-host" }).getByRole("button", { name: "home" }).click();
  await app.page.getByRole("heading", { name: "home" }).waitFor();
  await app.page.evaluate("shown[0].dispatchEvent(new Event('click'))");
  await app.page.getByRole("textbox", { name: "Prompt" }).and(app.page.locator(":focus")).waitFor();
}

async function recoverFromCut(app: App, { host, account }: SshWorld) {
  host.proxy.refuse();
  const banner = app.page.getByText("Your work there carries on");
  await banner.waitFor();
  await app.page.getByText("What you type is sent later").filter({ visible: true }).waitFor();
  await app.type('echo once >>~/typed; echo "back with $KEPT"');
  await app.screenshot("offline");
  await app.expectAccessible();
  host.proxy.restore();
  await banner.waitFor({ state: "detached" });
  await app.terminal.filter({ hasText: "back with 42" }).waitFor();
  expect(await account.exec("wc -l <typed")).toBe("1");
}

async function reload(app: App, { host }: SshWorld) {
  const tabs = app.page.getByRole("main").getByRole("tab");
  const before = await tabs.allTextContents();
  host.proxy.refuse();
  await app.button("Retry now").waitFor();
  await app.page.reload();
  await expect.poll(() => tabs.allTextContents()).toEqual(before);
  host.proxy.restore();
  await app.page.locator(".xterm-screen", { hasText: "back with 42" }).waitFor();
  await app.page.reload();
  await app.page.locator(".xterm-screen", { hasText: "back with 42" }).click();
  expect(await tabs.allTextContents()).toEqual(before);
  expect(await app.page.getByRole("main").getByRole("tablist").count()).toBe(2);
  await app.page.getByRole("group", { name: "Timeline" }).getByText("All done.", { exact: true }).waitFor();
  await app.type('echo "still $KEPT"', "still 42");
}

async function recoverFromReboot(app: App, { host }: SshWorld, worktree: string) {
  await host.restart();
  const stale = app.page.getByRole("status").filter({ hasText: "most likely because the host restarted" });
  await stale.waitFor();
  await app.screenshot("stale");
  await app.expectAccessible();
  await stale.getByRole("button", { name: "Restart" }).click();
  await stale.waitFor({ state: "detached" });
  await app.type('echo "fresh [$KEPT] in $PWD"', `fresh [] in ${worktree}`);
}
