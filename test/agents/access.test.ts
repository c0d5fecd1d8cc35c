import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { messagesOf } from "#protocol/wire/stream.ts";
import { closedPort } from "../support/proxy.ts";
import { shared } from "../support/shared.ts";
import { agentWorld } from "./agent-world.ts";

const world = shared(agentWorld);
const refusal = (code: string) => expect.objectContaining({ code });

async function stateFolder() {
  return (await world().account.exec("ls -d ~/.local/share/vibex-remote/machines/*/vibex.db")).replace("/vibex.db", "");
}

describe("the policy", () => {
  test("at `edits` allows an edit inside, and asks about commands and about every way out", async () => {
    const { account, workspace, start } = world();
    await account.exec("mkdir -p ~/elsewhere/deep && ln -s ~/elsewhere/deep out && ln -s ~/elsewhere/new dangling", {
      cwd: workspace.path,
    });
    const session = await start({ access: "edits" });
    expect((await session.turn("edit inside yes"))[2]).toMatchObject({ answer: { outcome: "approved", by: null } });
    for (const step of ["run true", "edit ../x", "edit out/x", "edit out/../x", "edit dangling", "edit .git/config"]) {
      expect((await session.turn(`${step} no`))[2], step).toMatchObject({ kind: "approval", answer: null });
      await session.answer(false);
      await session.until("idle");
    }
    expect(await account.exec("find elsewhere -type f")).toBe("");
  });

  test("of a workspace reaches what waits and what starts later, and never opens the server's own files", async () => {
    const { account, runtime, client, start, cli } = world();
    await runtime.call("workspace.create", { project: "project", name: "trusted", branch: "trusted" });
    const [session, elsewhere] = await Promise.all([start({ workspace: "trusted" }), start()]);
    await Promise.all([session.turn("run touch ~/ran"), elsewhere.turn("run true")]);
    await client.output(cli("access", "full", "--workspace", "trusted"));
    await session.until("idle");
    expect(await account.exec("ls ran")).toBe("ran");
    expect((await elsewhere.get()).session.state).toBe("waiting");
    const later = await start({ workspace: "trusted" });
    expect((await later.turn(`edit ${await stateFolder()}/agents.json no`))[2]).toMatchObject({
      answer: { outcome: "rejected", by: null },
    });
  });

  test("keeps an agent in a mode that asks, and one that cannot ask from starting", async () => {
    const { runtime, command, start } = world();
    await runtime.call("agent.preset.save", {
      name: "tame",
      definition: { command: [command], askingModes: ["careful"] },
    });
    const session = await start({ preset: "tame" });
    const mode = async () => (await session.show("settings")).mode;
    const configure = (change) => runtime.call("agent.configure", { agent: session.id, ...change });
    expect(await mode()).toBe("careful");
    await expect(configure({ settings: { mode: "bold" } })).rejects.toEqual(refusal("agent_needs_full_access"));
    await session.turn("mode bold; say switched");
    expect(await mode()).toBe("careful");
    await configure({ access: "full", settings: { mode: "bold" } });
    expect(await mode()).toBe("bold");
    await configure({ access: "ask" });
    expect(await mode()).toBe("careful");

    await runtime.call("agent.preset.save", { name: "wild", definition: { command: [command], asks: false } });
    await expect(start({ preset: "wild", access: "edits" })).rejects.toEqual(refusal("agent_needs_full_access"));
    const { id: agent } = await start({ preset: "wild", access: "full" });
    await expect(runtime.call("agent.configure", { agent, access: "ask" })).rejects.toEqual(
      refusal("agent_needs_full_access"),
    );
  });

  test("lets an approve-only device answer and no more; the first answer wins and is audited", async () => {
    const { runtime, client, alias, start, device } = world();
    await using approver = await device("approve-only");
    await using reader = await device("read-only");
    const session = await start({ name: "raced" });
    await session.turn("run true; run false");
    const answer = async (from, approve) => from.call("agent.answer", { agent: "raced", request: waiting, approve });
    let waiting = (await session.until("waiting")).requests[0]!.id;
    await expect(answer(reader, true)).rejects.toEqual(refusal("permission_denied"));
    await expect(approver.call("agent.prompt", { agent: "raced", text: "hi" })).rejects.toEqual(
      refusal("permission_denied"),
    );
    await answer(approver, true);
    await expect(answer(runtime, false)).rejects.toEqual(refusal("request_answered"));

    waiting = (await session.until("waiting")).requests[0]!.id;
    const race = await Promise.allSettled([answer(approver, false), answer(runtime, false)]);
    expect(race.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected"]);
    const audit = (await client.output(["audit", alias])).split("\n").filter((line) => line.includes("raced"));
    expect(audit.flatMap((line) => /agent\.(approved|rejected)/.exec(line)?.[1] ?? []).toSorted()).toEqual([
      "approved",
      "rejected",
    ]);
  });
});

test("an agent inherits no terminal of the user's", async () => {
  const { runtime, account, start } = world();
  await runtime.call("terminal.create", { name: "private", command: ["cat"] });
  // Through `sh`, as Node closes what it inherits before anybody could look.
  await start({ command: ["sh", "-c", "ls -l /proc/$$/fd >~/descriptors"] });
  const descriptors = await account.exec("cat descriptors");
  expect(descriptors).toMatch(/ 0 -> /);
  expect(descriptors).not.toContain("ptmx");
});

describe("a preset", () => {
  const KEY = "sk-dummy-4f6c2a9d71";
  const TOKEN = "token-for-the-tools";

  test("gives its agent a profile, variables, instructions and MCP servers, and nobody reads the secrets back", async () => {
    const { account, runtime, client, command, start, device, cli } = world();
    await client.output(cli("provider set", "gateway", "--url", "http://127.0.0.1:9/v1", "--model", "m", "--key"), {
      input: `${KEY}\r\n`,
    });
    const mcpServers = [{ name: "tools", command: ["cat", "-u"], env: { TOOLS_TOKEN: TOKEN } }];
    const definition = {
      command: [command],
      provider: "gateway",
      instructions: "Be brief.",
      env: { COLOUR: "blue" },
      mcpServers,
    };
    await client.output(cli("preset set", "mine", "--from", "-"), { input: `\ufeff${JSON.stringify(definition)}` });
    const session = await start({ preset: "mine", access: "full" });

    expect((await session.show("prompt"))[0].text).toBe("Be brief.\n\n");
    expect([await session.show("COLOUR"), await session.show("OPENAI_BASE_URL")]).toEqual([
      "blue",
      "http://127.0.0.1:9/v1",
    ]);
    expect((await session.show("session")).mcpServers).toEqual([
      { name: "tools", command: "/usr/bin/cat", args: ["-u"], env: [{ name: "TOOLS_TOKEN", value: "[secret]" }] },
    ]);
    await session.turn(
      "spell OPENAI_API_KEY; run printenv OPENAI_API_KEY | tee ~/received; stderr OPENAI_API_KEY; crash 1",
    );
    expect(await account.exec("cat received")).toBe(KEY);

    await using reader = await device("read-only");
    await expect(reader.call("agent.preset.get", { name: "mine" })).rejects.toEqual(refusal("permission_denied"));
    const readable = JSON.stringify([await reader.call("state.get", {}), await session.get(), await session.items()]);
    expect(readable).not.toMatch(new RegExp(`${KEY}|${TOKEN}`));
    expect(JSON.stringify(await runtime.call("agent.preset.get", { name: "mine" }))).not.toContain(KEY);
    const holders = `grep -rl -e ${KEY} -e ${TOKEN} ${await stateFolder()} | xargs stat -c '%a %n'`;
    expect(await account.exec(holders)).toBe(`600 ${await stateFolder()}/agents.json`);
  });

  test("whose profile has an address and no key keeps the user's own key from it", async () => {
    const { account, runtime, command, start } = world();
    await account.exec("echo export OPENAI_API_KEY=mine >>.profile");
    await runtime.call("environment.refresh", {});
    await runtime.call("agent.provider.save", { name: "open", baseUrl: "http://127.0.0.1:9/v1" });
    await runtime.call("agent.preset.save", { name: "open", definition: { command: [command], provider: "open" } });
    expect(await (await start()).show("OPENAI_API_KEY")).toBe("mine");
    expect(await (await start({ preset: "open" })).show("OPENAI_API_KEY")).toBe("none");
  });

  test("can be a plain CLI agent in a terminal", async () => {
    const { runtime, client, cli } = world();
    await client.output(
      cli("preset set", "plain", "--kind", "terminal", "--env", "WHO=plain", "--", "sh", "-c", 'echo "I am $WHO"; cat'),
    );
    const { id: terminal } = await client.json(cli("new", "plain"));
    await expect.poll(async () => (await runtime.call("terminal.read", { terminal })).text).toContain("I am plain");
    await client.output(cli("preset set", "plain", "--env", "WHO=restarted"));
    await runtime.call("terminal.restart", { terminal });
    await expect.poll(async () => (await runtime.call("terminal.read", { terminal })).text).toContain("I am restarted");
  });
});

test.for(["print", "browser", "dialog"])(
  "signing in by %s opens the link here and forwards its way back",
  async (method) => {
    const { account, runtime, client, command, cli } = world();
    // The provider's page, which redirects to the port that the agent listens on, on the host's loopback.
    await using page = createServer((request, response) => {
      const back = new URL(request.url ?? "", "http://127.0.0.1").searchParams.get("redirect_uri") ?? "";
      response.writeHead(302, { location: back.replace("localhost", "127.0.0.1"), connection: "close" }).end();
    });
    await once(page.listen(0, "127.0.0.1"), "listening");
    const bin = join(client.home, "bin");
    await mkdir(bin, { recursive: true });
    await writeFile(
      join(bin, "xdg-open"),
      "#!/usr/bin/env node\nfetch(process.argv[2]).then((reply) => reply.text());\n",
      { mode: 0o755 },
    );
    await account.exec("rm -f scripted-credential");
    const env = {
      SIGN_IN_PAGE: `http://127.0.0.1:${(page.address() as AddressInfo).port}/authorize`,
      SIGN_IN_PORT: String(await closedPort()),
    };
    await runtime.call("agent.preset.save", {
      name: "locked",
      definition: { command: [command, "--signed-out"], env },
    });

    expect((await client.run(cli("new", "locked", "--name", method))).stderr).toMatch(
      /agent_signed_out.*vibex agent login/s,
    );
    const terminal = client.terminal(cli("login", method, "--method", method), {
      cols: 200,
      env: { PATH: `${bin}${delimiter}${client.env.PATH}` },
    });
    await terminal.waitForText("Forward that port");
    terminal.type("y");
    await terminal.waitForText(`${method} is signed in.`);
    expect((await terminal.exited).exitCode).toBe(0);
    expect(await client.output(cli("prompt", method, "hello"))).toContain("You said: hello");
  },
);

describe("a sign-in", () => {
  const definition = () => ({
    command: [world().command, "--signed-out", "--status"],
    env: { SIGN_IN_PAGE: "http://127.0.0.1:9/authorize", SIGN_IN_PORT: "4711" },
  });

  test("shows its link only to devices with full control, and ends with the agent in its preset's mode", async () => {
    const { account, runtime, start, device } = world();
    await account.exec("rm -f scripted-credential");
    await runtime.call("agent.preset.save", { name: "late", definition: { ...definition(), mode: "careful" } });
    const session = await start({ preset: "late" });
    const signedIn = runtime.call("agent.signIn", { agent: session.id, method: "print" });
    await expect.poll(async () => (await session.get()).details.signInLinks).toHaveLength(1);

    await using approver = await device("approve-only");
    expect((await approver.call("agent.get", { agent: session.id })).details.signInLinks).toEqual([]);
    using stream = await approver.attach("agent.follow", { agent: session.id });
    expect((await messagesOf(stream).next()).value).toMatchObject({ details: { signInLinks: [] } });

    await account.exec([
      "bash",
      "-c",
      "exec 3<>/dev/tcp/127.0.0.1/4711; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3",
    ]);
    await signedIn;
    expect((await session.show("settings")).mode).toBe("careful");
  });

  test("that a resume waits for does not lose the mode that the user chose", async () => {
    const { account, runtime, start } = world();
    await account.exec("touch scripted-credential");
    const session = await start({ command: definition().command });
    const agent = session.id;
    await runtime.call("agent.configure", { agent, settings: { mode: "careful" } });
    await runtime.call("agent.close", { agent });
    await account.exec("rm scripted-credential");
    expect((await runtime.call("agent.resume", { agent })).state).toBe("signed-out");
    await account.exec("touch scripted-credential");
    await runtime.call("agent.resume", { agent });
    expect((await session.show("settings")).mode).toBe("careful");
  });
});
