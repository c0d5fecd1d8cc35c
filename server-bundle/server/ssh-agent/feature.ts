import type { sshAgentArea } from "#protocol/contract/ssh-agent.ts";
import type { Feature, ServerContext } from "../context.ts";

export function sshAgentFeature(_context: ServerContext): Feature<typeof sshAgentArea> {
  return { handlers: {}, collections: {} };
}
