import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTimeline } from "#client/agents/read-timeline.ts";
import { addEarlier } from "#protocol/agents/timeline.ts";
import { shared } from "../support/shared.ts";
import { waitFor } from "../support/wait.ts";
import { agentWorld } from "./agent-world.ts";

const world = shared(agentWorld);
const refusal = (code: string) => expect.objectContaining({ code });

describe("a session", () => {
  test("takes files and images, and shows thoughts, plans, images, commands and usage", async () => {
    const { account, workspace, runtime, client, start, cli } = world();
    const session = await start();
    const picture = Buffer.from("\x89PNG and the rest", "latin1");
    await writeFile(join(client.home, "shot.png"), picture);
    await account.writeFile(`${workspace.path}/a b.md`, "");
    const text = "think Hm; plan one,two; plan one,two,three; image; show prompt";
    const { items } = await client.json(cli("prompt", session.id, text, "--file", "a b.md", "--image", "shot.png"));
    const [prompt, thought, plan, image, message] = items.map(({ body }) => body);

    expect([thought.text, plan.entries.length, image.kind]).toEqual(["Hm", 3, "image"]);
    const sent = { mimeType: "image/png", data: picture.toString("base64") };
    expect(JSON.parse(message.text)).toEqual([
      { type: "text", text },
      { type: "resource_link", name: "a b.md", uri: `file://${workspace.path}/a%20b.md` },
      { type: "image", ...sent },
    ]);
    expect(await runtime.call("agent.image", { agent: session.id, image: prompt.images[0] })).toEqual(sent);
    expect((await session.get()).details).toMatchObject({ commands: [{ name: "review" }], usage: { used: 1200 } });
    await expect(runtime.call("agent.prompt", { agent: session.id, text: "hi", files: ["missing"] })).rejects.toEqual(
      refusal("invalid_input"),
    );
  });

  test("changes its model and mode, and names the choices when one is wrong", async () => {
    const { client, start, cli } = world();
    const session = await start();
    await client.output(cli("set", session.id, "--model", "large", "--mode", "careful"));
    expect(await session.show("settings")).toEqual({ model: "large", mode: "careful" });
    expect((await client.run(cli("set", session.id, "--model", "huge"))).stderr).toContain(
      "Choose from: small, large.",
    );
  });

  test("queues prompts in order, and a cancel withdraws the request and sends no more", async () => {
    const { runtime, start } = world();
    const session = await start();
    await session.turn("run true");
    const queued = [
      await session.send("say dropped"),
      await session.send("run false"),
      await session.send("say never"),
    ];
    await runtime.call("agent.cancel", { agent: session.id, prompt: queued[0]!.prompt });
    await session.answer(true);
    expect((await session.until("waiting")).requests).toMatchObject([{ title: "Run false" }]);
    await runtime.call("agent.cancel", { agent: session.id });
    await session.until("idle");

    const bodies = await session.bodies();
    expect(bodies.flatMap((body) => (body.kind === "end" ? [body.reason] : []))).toEqual([
      "unsent",
      "end_turn",
      "unsent",
      "cancelled",
    ]);
    expect(bodies.findLast(({ kind }) => kind === "approval")).toMatchObject({ answer: { outcome: "withdrawn" } });
    expect(await session.show("history")).toEqual(["run true", "run false", "show history"]);
  });

  test("passes a form's values to the agent, once they fit", async () => {
    const { client, start, cli } = world();
    const session = await start();
    await session.turn("ask");
    expect((await client.run(cli("approve", session.id, "--value", "colour=green"))).stderr).toContain("red, blue");
    await client.output(cli("approve", session.id, "--value", "colour=blue", "--value", "count=3"));
    await session.until("idle");
    expect((await session.bodies()).at(-2)).toEqual({
      kind: "message",
      text: '{"action":"accept","content":{"colour":"blue","count":3}}',
    });
  });

  test("is read in pages that add up to what was streamed", async () => {
    const { runtime, start } = world();
    const session = await start();
    const { seen, ended } = session.watch();
    await session.send("rows 250; flood 0.3; count 12000; spell a😀é");
    const streamed = await ended;
    // Chunks that arrive together share an event.
    expect(seen.sequences.length).toBeLessThan(12_000);
    let timeline = await runtime.call("agent.timeline", { agent: session.id });
    expect(timeline.items.length).toBeLessThan(100);
    while (timeline.hasEarlier) {
      timeline = addEarlier(
        timeline,
        await runtime.call("agent.timeline", { agent: session.id, before: timeline.items[0]!.id }),
      );
    }
    expect(timeline.items).toEqual(streamed.items);
    expect(await readTimeline(runtime, session.id, 150)).toEqual(streamed.items.slice(-150));
    const said = timeline.items.flatMap(({ body }) => (body.kind === "message" ? body.text : []));
    expect(said.join("")).toMatch(/ 12000 a😀é$/);
  });

  test("ends its whole process tree when it is closed, and keeps its timeline until it is deleted", async () => {
    const { account, workspace, client, start, isRunning, cli } = world();
    const session = await start({ name: "doomed" });
    await session.turn("daemon pid; run true");
    const pids = [(await session.get()).session.pid, await account.exec(`cat ${workspace.path}/pid`)];
    expect(await Promise.all(pids.map(isRunning))).toEqual([true, true]);
    await client.output(cli("close", "doomed"));
    await expect.poll(() => Promise.all(pids.map(isRunning))).toEqual([false, false]);
    expect(await client.output(cli("log", "doomed"))).toMatch(/\[withdrawn\].*\[cancelled\]/s);
    await client.output(cli("delete", "doomed", "--yes"));
    await expect(session.get()).rejects.toEqual(refusal("agent_not_found"));
  });

  test("does not start in a workspace that is closed while the login shell runs", async () => {
    const { account, runtime, start } = world();
    await runtime.call("workspace.create", { project: "project", name: "closing", branch: "closing" });
    await account.exec("touch hold; echo 'while [ -e ~/hold ]; do sleep 0.05; done' >>.profile");
    const refreshed = runtime.call("environment.refresh", {});
    const outcome = start({ workspace: "closing" }).catch((error: unknown) => error);
    // Once a later call is answered, that one has found the workspace open.
    await runtime.call("agent.list", {});
    await runtime.call("workspace.update", { workspace: "closing", state: "closed" });
    await Promise.all([account.exec("rm hold"), refreshed]);
    expect(await outcome).toEqual(refusal("workspace_inactive"));
    expect(await runtime.call("agent.list", { workspace: "closing" })).toEqual([]);
  });

  test("works beside another in a second worktree", async () => {
    const { account, runtime, start } = world();
    const names = ["left", "right"];
    const paths: string[] = [];
    for (const name of names)
      paths.push((await runtime.call("workspace.create", { project: "project", name, branch: name })).path);
    const sessions = await Promise.all(names.map((workspace) => start({ workspace, access: "edits" })));
    // Each goes on only once the other has begun.
    await Promise.all([
      sessions[0]!.turn(`touch began; wait ${paths[1]}/began; edit result left`),
      sessions[1]!.turn(`touch began; wait ${paths[0]}/began; edit result right`),
    ]);
    expect(await account.exec(["cat", ...paths.map((path) => `${path}/result`)])).toBe("left\nright");
  });
});

describe("the prompt command", () => {
  test("asks inline, stops asking when another device answers, and leaves the turn running on Ctrl-C", async () => {
    const { account, workspace, client, start, cli } = world();
    const session = await start();
    const terminal = client.terminal(cli("prompt", session.id, "edit one 1; run echo two; edit three 3; edit four 4"), {
      rows: 60,
    });
    await terminal.waitForText(/\+1.*Approve\?/s);
    terminal.type("y");
    await terminal.waitForText(/Run echo two.*Approve\?/s);
    await session.answer(true);
    await terminal.waitForText(/\+3.*Approve\?/s);
    terminal.type("\r");
    await terminal.waitForText(/rejected by.*\+4.*Approve\?/s);
    terminal.type("\x03");
    expect((await terminal.exited).exitCode).toBe(130);
    expect(terminal.text()).toContain("The turn goes on.");

    const again = client.terminal(cli("attach", session.id), { rows: 60 });
    await again.waitForText(/\+4.*Approve\?/s);
    again.type("y");
    expect((await again.exited).exitCode).toBe(0);
    expect(await account.exec("cat one four; test ! -e three", { cwd: workspace.path })).toBe("1\n4");
  });

  test("with no terminal says how to answer, and lets nothing of the agent's drive the terminal", async () => {
    const { client, start, cli } = world();
    const session = await start();
    const { exitCode, stdout, stderr } = await client.run(cli("prompt", session.id, "-", "--yes"), {
      input: "say \x1b[2Jplain; run true",
    });
    expect([exitCode, stdout.includes("\x1b"), stdout.includes("plain")]).toEqual([1, false, true]);
    expect(stderr).toMatch(/answer_needed.*vibex agent approve/s);
    expect(await client.output(cli("approve", session.id))).toBe("Approved: Run true\n");
  });
});

describe("a bad agent", () => {
  test("that is missing is told from one that fails at its start", async () => {
    const { client, command, cli } = world();
    expect((await client.run(cli("new", "gemini"))).stderr).toMatch(
      /agent_not_installed.*npm install -g @google\/gemini-cli/s,
    );
    expect((await client.run(cli("new", "--", "no-such-agent"))).stderr).toContain("[agent_not_installed]");
    expect((await client.run(cli("new", "no-such-preset"))).stderr).toContain("[preset_not_found]");
    expect((await client.run(cli("new", "--", command, "--die"))).stderr).toMatch(
      /exited with code 3.*line 3 is wrong/s,
    );
  });

  test("that never answers is ended", async () => {
    const { session } = await (
      await world().start({ command: ["sh", "-c", "echo Waiting for a lock >&2; sleep 600"], patienceSeconds: 2 })
    ).get();
    expect(session).toMatchObject({
      state: "exited",
      problem: { code: "agent_unresponsive", detail: "Waiting for a lock" },
    });
  });

  test.for([
    ["crashes", "crash 7", "exited", "agent_exited"],
    ["fails", "fail Out of quota", "idle", "agent_failed"],
    ["ends a turn with nothing", "nothing", "idle", "agent_empty_turn"],
    ["writes a line with no end", "endless-line", "exited", "agent_flooded"],
  ])("that %s shows why, with its stderr", async ([, step, state, code]) => {
    const session = await world().start();
    const end = (await session.turn(`stderr A clue; ${step}`)).at(-1);
    expect(end).toMatchObject({
      kind: "end",
      reason: "failed",
      problem: { code, detail: expect.stringContaining("A clue") },
    });
    expect((await session.get()).session.state).toBe(state);
  });

  test("that answers with nulls and unknown kinds of settings works all the same", async () => {
    const { session, details } = await (await world().start({}, "--loose")).get();
    expect([session.state, details.signInMethods]).toEqual(["idle", []]);
    expect(details.settings.map(({ id }) => id)).toEqual(["mode", "engine"]);
  });

  test("that prints junk is noted once, and goes on", async () => {
    const session = await world().start();
    expect((await session.turn("junk; say fine; junk")).slice(1)).toMatchObject([
      { kind: "notice", detail: "Checking for updates..." },
      { kind: "message", text: "fine" },
      { kind: "end", reason: "end_turn" },
    ]);
  });

  test("that hangs is pointed out, and is ended if it ignores a cancel", async () => {
    const { runtime, start } = world();
    // On a busy machine it may need more than its patience to start.
    const session = await waitFor("the agent to start", async () => {
      const started = await start({ patienceSeconds: 2 });
      return (await started.get()).session.state === "idle" && started;
    });
    await session.turn("stderr Retrying; say Slowly");
    await session.send("hang");
    await expect
      .poll(async () => (await session.bodies()).at(-1))
      .toMatchObject({ kind: "notice", detail: "Retrying" });
    await runtime.call("agent.cancel", { agent: session.id });
    expect((await session.until("exited")).problem?.code).toBe("agent_unresponsive");
  });

  test("that floods is ended, while a terminal and another session go on", async () => {
    const { runtime, start } = world();
    const [flooding, calm] = await Promise.all([start(), start()]);
    await runtime.call("terminal.create", { name: "beside", command: ["cat"] });
    await flooding.send("flood 60; wait more; flood 200");
    await runtime.call("terminal.send", { terminal: "beside", text: "still here\r" });
    await expect
      .poll(async () => (await runtime.call("terminal.read", { terminal: "beside" })).text)
      .toContain("still here");
    expect(await calm.turn("say calm; touch more")).toMatchObject([{}, { text: "calm" }, { reason: "end_turn" }]);
    expect((await flooding.until("exited")).problem?.code).toBe("agent_flooded");
    await runtime.call("agent.delete", { agent: flooding.id });
  });
});
