import { join } from "node:path";
import type { sshAgentArea } from "#protocol/contract/ssh-agent.ts";
import type { Feature, ServerContext } from "../../core/context.ts";
import { AgentSocket } from "./agent-socket.ts";

export function sshAgentFeature({ layout, environment }: ServerContext): Feature<typeof sshAgentArea> {
  const socket = new AgentSocket(join(layout.runDir, "agent.sock"));
  return {
    collections: {},
    handlers: {
      async "ssh-agent.forward"(_input, stream) {
        // Set this before any await, so that it applies to a terminal that the client's very next request starts.
        environment.overrides.set("SSH_AUTH_SOCK", socket.path);
        try {
          await socket.useClientAgent(stream);
        } finally {
          if (!socket.hasClient) environment.overrides.delete("SSH_AUTH_SOCK");
        }
      },
    },
  };
}
