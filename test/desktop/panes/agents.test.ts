import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "vitest";
import { installScriptedAgent } from "#test/agents/scripted-agent.ts";
import { HOSTILE_MARKDOWN, PIXEL, SHOP } from "./samples.ts";
import { agentTurnWithApproval, startAgent } from "./steps.ts";
import { inspect, openProject, sharedApp, whileOffline } from "./world.ts";

const world = sharedApp();

const timeline = () => world().app.page.getByRole("group", { name: "Timeline" });
const distanceFromEnd = () => timeline().evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight);
/** What the agent has said, apart from the prompt that told it to. */
const said = (text: string | RegExp) => timeline().locator(".markdown").getByText(text);

test("a turn waits for approvals and answers, and what the agent says stays text", async () => {
  const { app, page, folder, run } = await openProject(world(), "shop", SHOP);
  const prompt = await agentTurnWithApproval(app, world(), folder);
  await prompt("plan Read the cart,Round the total,Test it; run touch refused \u202Eb; ask");
  await page.getByRole("region", { name: "Approval" }).getByText("Run touch refused <U+202E>b").waitFor();
  await app.button("Reject").click();
  const question = page.getByRole("form", { name: "Question" });
  await question.getByRole("radio", { name: "blue" }).check();
  await question.getByRole("spinbutton", { name: "Count" }).fill("3");
  await timeline().getByRole("button", { name: "Edit made.txt" }).click();
  await inspect(app, "question");
  await app.button("Answer").click();
  await said('{"colour":"blue","count":3}').waitFor();
  expect(await run("ls")).not.toContain("refused");

  await prompt(`say ${HOSTILE_MARKDOWN.replaceAll("\n", "\\n")}`);
  await said("<script>window.ran = 1</script>").waitFor();
  expect(await timeline().getByRole("link").allTextContents()).toEqual(["web link", "tracker"]);
  expect(await timeline().locator("img, script").count()).toBe(0);
  expect(await page.evaluate("window.ran")).toBeUndefined();

  await prompt("stderr Out of memory; crash 3");
  await app.button("Resume").waitFor();
  await inspect(app, "agent-exited");
  await app.button("Resume").click();
  await page.getByRole("main").getByRole("tab").press("Alt+Shift+W");
  await app.command("Open an agent session");
  await page.getByRole("option", { name: "It needs a file" }).click();
  await prompt("say Back again");
  await said("Back again").waitFor();
});

test("the composer sends files, images and commands, and keeps its draft through a reload", async () => {
  const { app, page } = await openProject(world(), "compose", SHOP);
  const prompt = await startAgent(app, world());
  const composer = page.getByRole("textbox", { name: "Prompt" });
  await app.button("Model: Small").click();
  await page.getByRole("menuitemradio", { name: "Large" }).click();
  await app.button("Model: Large").waitFor();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), app.button("Attach an image").click()]);
  await chooser.setFiles({ name: "dot.png", mimeType: "image/png", buffer: PIXEL });
  await composer.pressSequentially("show prompt; see @cart");
  await page.getByRole("option", { name: "cart.ts", selected: true }).waitFor();
  await inspect(app, "composer");
  await expect
    .poll(() => composer.press("Tab").then(() => composer.inputValue()))
    .toBe("show prompt; see @src/cart.ts ");
  await page.reload();
  await page.getByRole("img", { name: "Attachment 1" }).waitFor();
  await composer.press("Enter");
  const received = await said(/resource_link/).textContent();
  expect(received).toContain("/compose/src/cart.ts");
  expect(received).toContain(PIXEL.toString("base64"));

  await expect.poll(() => composer.inputValue()).toBe("");
  await composer.pressSequentially("/rev");
  await page.getByRole("option", { name: "Review the changes" }).click();
  await composer.press("Enter");
  await said("You said: /review").waitFor();

  await app.button("Access: Ask first").click();
  await page.getByRole("menuitemradio", { name: "Allow everything" }).click();
  await app.button("Give full access").click();
  await app.button("Access: Full access").waitFor();
  await prompt("run echo $((6*7)); wait never");
  await timeline().getByText("Allowed by the access level").waitFor();
  await prompt("say Too late");
  await page.getByRole("list", { name: "Queued prompts" }).getByText("say Too late").waitFor();
  await inspect(app, "agent-working");
  await app.button("Stop").click();
  await timeline().getByText("This prompt was not sent").waitFor();
});

test("a long timeline follows its end through a drop, and loads what is above on a scroll", async () => {
  const { app, page, run } = await openProject(world(), "long", {});
  const prompt = await startAgent(app, world());
  await prompt("rows 250; wait go; count 400; touch finished");
  await timeline().getByText("Row 250").waitFor();
  await whileOffline(world(), async () => {
    await run("touch go");
    await expect.poll(() => run("ls")).toContain("finished");
  });
  const numbers = Array.from({ length: 400 }, (_, index) => index + 1).join(" ");
  await expect.poll(() => said(/^1 2 3/).textContent()).toBe(numbers);
  await expect.poll(distanceFromEnd).toBeLessThan(2);

  await page.reload();
  await said(/^1 2 3/).waitFor();
  await expect.poll(distanceFromEnd).toBeLessThan(2);
  await prompt("wait again; rows 40; run true");
  await app.command("Open notebook");
  await run("touch again");
  await app.button(/1 waiting/).click();
  await app.button("Allow").waitFor();
  await expect.poll(distanceFromEnd).toBeLessThan(2);
  await expect
    .poll(() =>
      timeline()
        .press("Home")
        .then(() => timeline().getByText("rows 250").count()),
    )
    .toBe(1);
  expect(await timeline().locator("[data-index]").count()).toBeLessThan(60);
  await app.button("Go to the end").click();
  await timeline().getByText("Waiting for an answer").waitFor();
});

test("a preset and a provider are made in the settings, and their agent is signed in", async () => {
  const { app, page, host, account, client, alias } = await openProject(world(), "presets", {});
  // Stands for the provider's page, which sends the browser back to the agent.
  await using provider = createServer(({ url }, response) => {
    const location = new URL(url!, "http://127.0.0.1").searchParams.get("redirect_uri") ?? "";
    response.writeHead(302, { location, connection: "close" }).end();
  });
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const field = (name: string) => app.dialog.getByLabel(name, { exact: true });
  const save = () => app.dialog.getByRole("button", { name: "Save" }).click();

  await page.keyboard.press("Control+Comma");
  await page.getByRole("tab", { name: "Providers" }).click();
  await app.button("Add provider").click();
  await field("Name").fill("team");
  await field("API key").fill("dummy-key");
  await inspect(app, "provider-dialog");
  await save();
  await app.button("Edit team").click();
  await field("Model").fill("large");
  await save();
  await page.getByText("large · has a key").waitFor();
  await inspect(app, "providers");
  expect(await page.content()).not.toContain("dummy-key");

  await page.getByRole("tab", { name: "Agents" }).click();
  await app.button("Add preset").click();
  await field("Name").fill("scripted");
  await field("Command").fill(`${await installScriptedAgent(host)} --signed-out`);
  await field("Environment").fill("no equals sign");
  await save();
  await app.dialog.getByText("Line 1 of the environment").waitFor();
  await inspect(app, "preset-dialog");
  // Loopback by another spelling, or this port would be taken for the one that the agent listens on.
  await field("Environment").fill(`SIGN_IN_PAGE=http://127.1:${(provider.address() as AddressInfo).port}/`);
  await save();
  await app.button("Edit scripted").waitFor();
  await inspect(app, "presets");
  await app.dialog.getByRole("button", { name: "Close" }).click();

  for (const method of ["Print a link", "Use a terminal"]) {
    await account.exec("rm -f scripted-credential");
    await app.command("New agent");
    await page.getByRole("option", { name: "scripted" }).waitFor();
    await app.screenshot("new-agent");
    await page.getByRole("option", { name: "scripted" }).click();
    await app.button(method).click();
    await app.button("Open link").waitFor();
    await inspect(app, `sign-in-${method.split(" ").at(-1)}`);
    const [popup] = await Promise.all([page.context().waitForEvent("page"), app.button("Open link").click()]);
    await page.getByRole("region", { name: "Sign in" }).waitFor({ state: "detached" });
    await popup.close();
    await expect
      .poll(async () =>
        (await client.json(["agent", "list", alias])).filter(({ preset, state }) => preset && state !== "idle"),
      )
      .toEqual([]);
  }
});
