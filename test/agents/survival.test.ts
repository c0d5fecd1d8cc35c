import { beforeAll, expect, test } from "vitest";
import type { TimelineItem } from "#protocol/agents/items.ts";
import { makeBundle } from "../install/bundles.ts";
import { shared } from "../support/shared.ts";
import { waitFor } from "../support/wait.ts";
import { agentWorld } from "./agent-world.ts";

const world = shared(agentWorld);
const SCRIPT =
  "think Planning; count 400 500; wait gate; count 300; edit made.txt yes; run echo no >refused.txt; say Finished.";
let upgrades = 0;
let undisturbed: unknown;

const faults = {
  "the link is cut": async () => world().host.proxy.cut(),
  "the server is killed": () => world().kill("server"),
  async "the server is upgraded"() {
    const { account, workspace, runtime, client, alias } = world();
    // An upgrade outlasts the first `count`, so the second starts just as the old server goes.
    const { pids } = await runtime.call("runtime.status", {});
    await account.exec(`(while kill -0 ${pids.server}; do sleep 0.02; done; touch gate) >/dev/null 2>&1 &`, {
      cwd: workspace.path,
    });
    const version = `9.0.${++upgrades}`;
    const status = await client.json(["upgrade", alias, "--yes", "--bundle", await makeBundle(client.home, version)]);
    expect(status.version).toBe(version);
  },
};

async function run(faultAt: { streaming?: () => Promise<void>; approving?: () => Promise<void> }) {
  const { account, workspace, start } = world();
  const inWorkspace = (command: string) => account.exec(command, { cwd: workspace.path });
  await inWorkspace("rm -f gate made.txt refused.txt");
  const session = await start();
  const { pid } = (await session.get()).session;
  const { seen, ended } = session.watch();
  await session.send(SCRIPT);
  await waitFor("the stream to begin", () => seen.sequences.length >= 3);
  await faultAt.streaming?.();
  await inWorkspace("touch gate");
  await session.until("waiting");
  await faultAt.approving?.();
  await session.answer(true);
  await session.answer(false);

  const { items, sequence } = await ended;
  expect(seen.sequences).toEqual(Array.from({ length: sequence }, (_, index) => index + 1));
  expect(await session.items()).toEqual(items);
  expect((await session.get()).session).toMatchObject({ state: "idle", pid });
  expect(await inWorkspace("cat *.txt")).toBe("yes");
  await world().runtime.call("agent.close", { agent: session.id });
  return comparable(items);
}

/** All but the times and the ids, which depend on how many chunks shared an event. */
function comparable(items: TimelineItem[]) {
  return items.map(({ body }) => ({ ...body, prompt: undefined, toolItem: undefined }));
}

beforeAll(async () => {
  undisturbed = await run({});
});

test("an undisturbed turn is whole", () => {
  const counted = (total: number) => Array.from({ length: total }, (_, index) => `${index + 1} `).join("");
  expect(undisturbed).toMatchObject([
    { kind: "prompt", text: SCRIPT },
    { kind: "thought", text: "Planning" },
    { kind: "message", text: counted(400) + counted(300) },
    { kind: "tool", status: "completed" },
    { kind: "approval", answer: { outcome: "approved" } },
    { kind: "tool", status: "failed" },
    { kind: "approval", answer: { outcome: "rejected" } },
    { kind: "message", text: "Finished." },
    { kind: "end", reason: "end_turn" },
  ]);
});

for (const [name, fault] of Object.entries(faults)) {
  test(`the timeline is the same when ${name} in mid-stream`, async () => {
    expect(await run({ streaming: fault })).toEqual(undisturbed);
  });

  test(`the timeline is the same when ${name} during an approval`, async () => {
    expect(await run({ approving: fault })).toEqual(undisturbed);
  });
}

test("with no server an agent goes on, the policy answers it, and the queue moves", async () => {
  const { account, workspace, runtime, host, start, kill } = world();
  const session = await start({ access: "edits" });
  await session.send("wait alone; edit first.md one");
  await session.send("edit second.md two; crash 4");
  const { pids } = await runtime.call("runtime.status", {});
  host.proxy.stall();
  await account.exec(`kill -KILL ${pids.server} && touch ${workspace.path}/alone`);
  await waitFor("the second edit", async () => (await account.tryExec(`cat ${workspace.path}/second.md`)).stdout);
  host.proxy.cut();
  host.proxy.restore();

  expect((await session.until("exited")).problem?.message).toBe("The agent exited with code 4.");
  await kill("server");
  const answers = (await session.bodies()).flatMap((body) => (body.kind === "approval" ? [body.answer] : []));
  expect(answers).toEqual(Array(2).fill({ outcome: "approved", by: null }));
});

test("an agent that writes more than the keeper holds waits for the server, and loses nothing", async () => {
  const { account, workspace, runtime, start } = world();
  const session = await start();
  await session.send("wait stopped; flood 7; touch nearly-full; flood 5; say The end.");
  const { pids } = await runtime.call("runtime.status", {});
  await account.exec(`kill -STOP ${pids.server} && touch ${workspace.path}/stopped`);
  await waitFor("the log to fill", async () => (await account.exec(["ls", workspace.path])).includes("nearly-full"));
  await account.exec(`kill -KILL ${pids.server}`);
  await session.until("idle");
  const said = (await session.bodies()).map((body) => (body.kind === "message" ? body.text : "")).join("");
  expect(said === `${"flood ".repeat(17_500 * 120)}The end.`).toBe(true);
});

test("a prompt whose reply was lost is sent once", async () => {
  const { runtime, start, kill } = world();
  const session = await start();
  const send = () => runtime.call("agent.prompt", { agent: session.id, text: "say once" }, { key: "lost-reply" });
  const first = await send();
  await kill("server");
  expect(await send()).toEqual(first);
  await session.until("idle");
  expect(await session.show("history")).toEqual(["say once", "show history"]);
});

test("a killed keeper leaves a stale session and none of its processes", async () => {
  const { account, workspace, start, kill, isRunning } = world();
  const session = await start();
  await session.turn("daemon orphan; say started");
  const orphan = await account.exec(`cat ${workspace.path}/orphan`);
  expect(await isRunning(orphan)).toBe(true);
  await kill("keeper");
  await session.until("stale");
  await expect.poll(() => isRunning(orphan)).toBe(false);
});

test("after a reboot sessions are stale, and resume without sending any prompt again", async () => {
  const { account, workspace, host, client, runtime, start, cli } = world();
  const [resuming, loading, unable] = await Promise.all([start(), start({}, "--load"), start({}, "--no-resume")]);
  for (const session of [resuming, loading, unable]) await session.turn("edit rebooted.txt no");
  await resuming.send("say queued");
  await host.restart();

  await resuming.until("stale");
  expect((await resuming.bodies()).slice(1)).toMatchObject([
    { kind: "tool", status: "failed" },
    { kind: "approval", answer: { outcome: "withdrawn" } },
    { kind: "end", reason: "failed", problem: { code: "agent_stale" } },
    { kind: "prompt", text: "say queued" },
    { kind: "end", reason: "unsent" },
  ]);
  expect((await client.run(cli("prompt", resuming.id, "hello"))).stderr).toContain("[agent_stale]");
  for (const session of [resuming, loading]) {
    expect(await client.json(cli("resume", session.id))).toMatchObject({ state: "idle" });
    expect(await session.show("history")).toEqual(["edit rebooted.txt no", "show history"]);
  }
  expect(JSON.stringify(await loading.bodies())).not.toContain("Replayed");
  expect(await account.exec(["ls", workspace.path])).not.toContain("rebooted.txt");
  await expect(runtime.call("agent.resume", { agent: unable.id })).rejects.toMatchObject({ code: "agent_unsupported" });
});
