import type { ErrorTable } from "./kind.ts";

export const agentErrors = {
  agent_not_found: {
    meaning: "No agent session has that name or id.",
    next: "See `vibex agent list`.",
  },
} satisfies ErrorTable;
