import type { Holding } from "../holding.ts";
import type { AgentKeeperApi } from "./api.ts";

export function holdAgents(): Holding<AgentKeeperApi> {
  return { handlers: {}, holdsWork: () => false, endAll: async () => {} };
}
