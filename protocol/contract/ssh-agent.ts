import * as z from "zod";
import { type Area, Empty } from "./declare.ts";

/** One message of the SSH agent protocol, without its length. A reply carries the id of its request. */
export const AgentMessage = z.object({ id: z.int(), message: z.base64() });
export type AgentMessage = z.infer<typeof AgentMessage>;

export const sshAgentArea = {
  methods: {},
  attachments: {
    "ssh-agent.forward": {
      summary: "Offers the client's SSH agent to programs on the host, for as long as the stream is open.",
      input: Empty,
      up: AgentMessage,
      down: AgentMessage,
      permission: "full-control",
    },
  },
  collections: {},
} as const satisfies Area;
