import type { agentsArea } from "#protocol/contract/agents.ts";
import type { Feature, ServerContext } from "../context.ts";

export function agentsFeature(_context: ServerContext): Feature<typeof agentsArea> {
  return { handlers: {}, collections: {} };
}
