import { expect, test } from "vitest";
import { BUILT_IN_PRESETS } from "#protocol/agents/presets.ts";
import { callbackPort } from "#protocol/agents/sign-in-link.ts";
import { expectApprovalsToHold, realAgentWorld } from "../real-agents.ts";

test.for(BUILT_IN_PRESETS)("%s makes an approved change and not a rejected one", async (preset) => {
  await expect(expectApprovalsToHold(preset)).resolves.toBeUndefined();
});

// OpenCode needs no sign-in for its own free models.
test.for(["claude", "codex", "gemini", "pi"] as const)("%s with no key is installed and signed out", async (preset) => {
  await using world = await realAgentWorld(preset);
  const { client, alias } = world;
  const presets = await client.json(["agent", "preset", "list", alias]);
  expect(presets.filter(({ installed }) => installed).map(({ id }) => id)).toEqual([preset]);
  const { stderr } = await client.run(["agent", "new", alias, preset]);
  expect(stderr).toContain("[agent_signed_out]");
  const { details } = await client.json(["agent", "show", alias, preset]);
  expect(details.signInMethods).not.toEqual([]);
});

test("the link that Codex hands to a browser reaches the client, with the port that it leads back to", async () => {
  await using world = await realAgentWorld("codex");
  const { client, alias } = world;
  await client.run(["agent", "new", alias, "codex"]);
  // The link is only read. Nothing visits it.
  const terminal = client.terminal(["agent", "login", alias, "codex", "--method", "chat-gpt", "--no-open"], {
    cols: 200,
  });
  await terminal.waitForText("Forward that port");
  const [link] = (await client.json(["agent", "show", alias, "codex"])).details.signInLinks;
  expect(callbackPort(link)).toBe(1455);
});
