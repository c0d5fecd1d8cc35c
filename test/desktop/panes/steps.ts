import { expect } from "vitest";
import { installScriptedAgent } from "#test/agents/scripted-agent.ts";
import type { SshWorld } from "#test/support/world.ts";
import type { App } from "../support/app.ts";
import { inspect, projectAt } from "./world.ts";

/** Opens a file through quick open, and gives its editor once that has the keyboard. */
export async function openFile(app: App, path: string) {
  await pickFile(app, path);
  const editor = app.page.getByRole("textbox", { name: path, exact: true });
  await editor.and(app.page.locator(":focus")).waitFor();
  return editor;
}

export async function pickFile(app: App, query: string) {
  await app.page.keyboard.press("Alt+Shift+P");
  await app.dialog.getByRole("combobox").fill(query);
  await app.page.keyboard.press("Enter");
  await app.page.getByRole("dialog").waitFor({ state: "detached" });
}

/** In the shown workspace, whose `folder` has the committed file `path` and no changes. */
export async function editSaveConflictCommit(app: App, { account }: SshWorld, folder: string, path = "notes.txt") {
  const { page } = app;
  const { run } = projectAt(account, folder);
  const original = await run(`cat ${path}`);
  const unsaved = page.getByRole("img", { name: "Unsaved" });
  await openFile(app, path);
  await page.keyboard.press("Control+End");
  await page.keyboard.type("// saved\n");
  await unsaved.waitFor();
  await page.keyboard.press("Control+s");
  await unsaved.waitFor({ state: "detached" });
  expect(await run(`cat ${path}`)).toBe(`${original}\n// saved`);

  await page.keyboard.type("// mine\n");
  await run(`sed -i '1i // theirs' ${path}`);
  await page.keyboard.press("Control+s");
  await app.button("Use the host's").first().waitFor();
  expect(await run(`cat ${path}`)).toBe(`// theirs\n${original}\n// saved`);
  await inspect(app, "save-conflict");
  await app.button("Use the host's").first().click();
  await app.button("Save mine over it").click();
  await unsaved.waitFor({ state: "detached" });

  await page.keyboard.press("Control+Shift+G");
  await page.getByRole("textbox", { name: "Commit message" }).fill("Keep both edits");
  await app.button("Stage all").click();
  await app.button("Commit 1 file").click();
  await page.getByText("No changes", { exact: true }).waitFor();
  expect(await run("git log -1 --format=%s")).toBe("Keep both edits");
  expect(await run(`git show HEAD:${path}`)).toBe(`// theirs\n${original}\n// saved\n// mine`);
}

/** Starts the scripted agent in the shown workspace, and gives a function that sends it a prompt. */
export async function startAgent(app: App, { host }: SshWorld, flags = "") {
  const command = await installScriptedAgent(host);
  await app.command("New agent");
  await app.page.getByRole("option", { name: "Run a command" }).click();
  await app.dialog.getByRole("textbox", { name: "Command" }).fill(`${command} ${flags}`);
  await app.page.keyboard.press("Enter");
  const composer = app.page.getByRole("textbox", { name: "Prompt" });
  await composer.and(app.page.locator(":focus")).waitFor();
  return async (text: string) => {
    await composer.fill(text);
    await app.button("Send").click();
    await expect.poll(() => composer.inputValue()).toBe("");
  };
}

/** In the shown workspace, which is at `folder`. It leaves the agent's tab open, and the new file `made.txt`. */
export async function agentTurnWithApproval(app: App, world: SshWorld, folder: string) {
  const { run } = projectAt(world.account, folder);
  const prompt = await startAgent(app, world);
  await prompt("think It needs a file.; say I will **write** it.; edit made.txt made by the agent; say All done.");
  const card = app.page.getByRole("region", { name: "Approval" });
  await card.getByText("made by the agent").waitFor();
  await app.sidebar.getByTitle("1 request waiting for you").waitFor();
  expect(await run("ls")).not.toContain("made.txt");
  await inspect(app, "approval");
  await card.getByRole("button", { name: "Allow" }).click();
  await app.page.getByRole("group", { name: "Timeline" }).getByText("All done.", { exact: true }).waitFor();
  expect(await run("cat made.txt")).toBe("made by the agent");
  return prompt;
}
