import { VibexError } from "#protocol/errors.ts";
import type { AgentKeeperApi, KeptAgent, Receipt } from "../../keeper-api/agents.ts";
import { collectGarbageSoon } from "../collect-garbage.ts";
import type { Holding } from "../holding.ts";
import type { ParserPool } from "../parsers/parser-pool.ts";
import type { LiveAgent } from "./live-agent.ts";

const MAX_RUNNING_AGENTS = 100;

/** Holds each agent until it has ended and the server has committed all of its events. */
export function holdAgents(parsers: ParserPool): Holding<AgentKeeperApi> {
  const agents = new Map<string, LiveAgent>();

  function find(id: string): LiveAgent {
    const agent = agents.get(id);
    if (!agent) throw new VibexError("agent_exited");
    return agent;
  }

  function forget(agent: LiveAgent): void {
    if (agents.get(agent.launch.id) === agent) agents.delete(agent.launch.id);
    collectGarbageSoon("work ended");
  }

  const command =
    <Input, Output extends object | void>(act: (agent: LiveAgent, input: Input) => Output | Promise<Output>) =>
    async (input: Input & { id: string }): Promise<Output & Receipt> => {
      const agent = find(input.id);
      const output = await act(agent, input);
      return Object.assign({ number: agent.log.seal() }, output);
    };

  return {
    holdsWork: () => agents.size > 0,
    async endAll() {
      await Promise.all([...agents.values()].map((agent) => agent.end()));
    },
    handlers: {
      "agent.list": () => [...agents.values()].map(describe),
      async "agent.launch"(launch) {
        // Import on demand, so that a keeper which has only terminals never loads the ACP SDK.
        const { LiveAgent } = await import("./live-agent.ts");
        const held = agents.get(launch.id);
        if (held && held.launch.generation >= launch.generation) return describe(held);
        if (agents.size >= MAX_RUNNING_AGENTS) {
          throw new VibexError("agent_limit", `A host runs at most ${MAX_RUNNING_AGENTS} agents.`);
        }
        await held?.end();
        const agent = new LiveAgent(launch, parsers);
        agents.set(launch.id, agent);
        void agent.log.drained.then(() => forget(agent));
        return describe(agent);
      },
      "agent.prompt": command((agent, prompt) => agent.prompt(prompt)),
      "agent.cancel": command((agent, { prompt }) => agent.turns.cancel(prompt)),
      "agent.answer": command((agent, reply) => agent.requests.answer(reply)),
      "agent.configure": command((agent, change) => agent.configure(change)),
      "agent.signIn": command((agent, { method }) => agent.signIn(method)),
      "agent.close": command((agent) => agent.end()),
      async "agent.discard"({ id }) {
        const agent = agents.get(id);
        await agent?.end();
        agent?.log.acknowledge(Number.POSITIVE_INFINITY);
        return {};
      },
      "agent.events": ({ id }, stream) => find(id).log.serve(stream),
    },
  };
}

function describe({ launch: { id, generation, label, asks }, access }: LiveAgent): KeptAgent {
  return { id, generation, label, asks, access };
}
