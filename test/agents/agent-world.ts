import { join } from "node:path";
import { readTimeline } from "#client/agents/read-timeline.ts";
import type { Runtime } from "#client/runtime.ts";
import type { TimelineItem } from "#protocol/agents/items.ts";
import { applyEvents, type Timeline } from "#protocol/agents/timeline.ts";
import type { AgentSession } from "#protocol/contract/agents.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import type { InputOf } from "#protocol/wire/api.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { runtimeOf } from "../support/runtime.ts";
import { waitFor } from "../support/wait.ts";
import { sshWorld } from "../support/world.ts";
import { installScriptedAgent } from "./scripted-agent.ts";

export type AgentWorld = Awaited<ReturnType<typeof agentWorld>>;

/** A host with the scripted agent, a project and its workspace `work`. */
export async function agentWorld() {
  await using stack = new AsyncDisposableStack();
  const world = stack.use(await sshWorld());
  const { host, account, client, alias } = world;
  const command = await installScriptedAgent(host);
  await account.exec(
    "git init -q project && git -C project -c user.name=T -c user.email=t@example.test commit -q --allow-empty -m Start",
  );
  await client.output(["connect", alias]);
  const runtime = stack.use(runtimeOf(world));
  await runtime.call("project.add", { path: `${account.home}/project` });
  const workspace = await runtime.call("workspace.create", { project: "project", name: "work" });

  async function start(request: InputOf<RemoteApi, "agent.create"> = {}, ...flags: string[]) {
    const program = request.preset ? {} : { command: [command, ...flags] };
    const { id } = await runtime.call("agent.create", { workspace: "work", ...program, ...request });
    return new TestSession(runtime, id);
  }

  /** Another device, at a lower level. */
  async function device(permission: string): Promise<Runtime> {
    const { versionDir } = await runtime.call("runtime.status", {});
    const { code } = JSON.parse(
      await account.exec([`${versionDir}/vibex-server`, "pairing-code", "--permission", permission]),
    );
    return runtimeOf(world, { home: join(client.home, code.slice(0, 8)), pair: { code } });
  }

  async function kill(process: "server" | "keeper") {
    const { pids } = await runtime.call("runtime.status", {});
    await account.exec(`kill -KILL ${pids[process]}`);
  }

  const isRunning = async (pid: number | string | null) => (await account.tryExec(`kill -0 ${pid}`)).exitCode === 0;
  const cli = (name: string, ...rest: string[]) => ["agent", ...name.split(" "), alias, ...rest];
  const owned = stack.move();
  return {
    ...world,
    command,
    runtime,
    workspace,
    start,
    device,
    kill,
    isRunning,
    cli,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

export class TestSession {
  readonly id: string;
  readonly #runtime: Runtime;

  constructor(runtime: Runtime, id: string) {
    this.#runtime = runtime;
    this.id = id;
  }

  get() {
    return this.#runtime.call("agent.get", { agent: this.id });
  }

  items(): Promise<TimelineItem[]> {
    return readTimeline(this.#runtime, this.id);
  }

  async bodies() {
    return (await this.items()).map(({ body }) => body);
  }

  send(text: string) {
    return this.#runtime.call("agent.prompt", { agent: this.id, text });
  }

  until(...states: AgentSession["state"][]): Promise<AgentSession> {
    const check = async () => {
      const { session } = await this.get();
      return states.includes(session.state) && session;
    };
    return waitFor(`the state ${states.join(" or ")}`, check, {
      evidence: async () => JSON.stringify(await this.get()),
    });
  }

  /** Sends a prompt, waits until the agent stops working, and gives what that added. */
  async turn(text: string) {
    const { after } = await this.send(text);
    await this.until("idle", "waiting", "exited", "signed-out");
    return (await this.items()).filter(({ id }) => id > after).map(({ body }) => body);
  }

  /** What the agent's step `show` says. */
  async show(what: string) {
    const said = (await this.turn(`show ${what}`)).find((body) => body.kind === "message");
    return JSON.parse(said?.text ?? "");
  }

  async answer(approve: boolean) {
    const { requests } = await this.until("waiting");
    await this.#runtime.call("agent.answer", { agent: this.id, request: requests[0]!.id, approve });
  }

  /** Follows as a client does, until a turn ends. `sequences` are those of the events as they arrived. */
  watch() {
    const seen = { timeline: undefined as Timeline | undefined, sequences: [] as number[] };
    const ended = this.#runtime.follow("agent.follow", {
      input: () => ({ agent: this.id, after: seen.timeline?.sequence ?? 0 }),
      async use(stream) {
        for await (const message of messagesOf(stream)) {
          if (message.type !== "events") continue;
          seen.sequences.push(...message.events.map(({ sequence }) => sequence));
          seen.timeline = applyEvents(seen.timeline ?? { items: [], hasEarlier: false, sequence: 0 }, message.events);
          if (seen.timeline.items.at(-1)?.body.kind === "end") return seen.timeline;
        }
        throw new Error("The stream ended before the turn.");
      },
    });
    return { seen, ended };
  }
}
