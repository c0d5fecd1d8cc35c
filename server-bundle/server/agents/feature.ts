import type { agentsArea } from "#protocol/contract/agents.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Feature, ServerContext } from "../context.ts";

export function agentsFeature(_context: ServerContext): Feature<typeof agentsArea> {
  const unknown = (): never => {
    throw new VibexError("method_unknown");
  };
  return {
    collections: { agents: () => [], agentPolicies: () => [], agentPresets: () => [], agentProviders: () => [] },
    handlers: {
      "agent.list": unknown,
      "agent.get": unknown,
      "agent.create": unknown,
      "agent.terminal": unknown,
      "agent.prompt": unknown,
      "agent.cancel": unknown,
      "agent.answer": unknown,
      "agent.configure": unknown,
      "agent.signIn": unknown,
      "agent.resume": unknown,
      "agent.close": unknown,
      "agent.delete": unknown,
      "agent.timeline": unknown,
      "agent.image": unknown,
      "agent.policy.set": unknown,
      "agent.preset.list": unknown,
      "agent.preset.get": unknown,
      "agent.preset.save": unknown,
      "agent.preset.delete": unknown,
      "agent.provider.save": unknown,
      "agent.provider.delete": unknown,
      "agent.follow": unknown,
    },
  };
}
