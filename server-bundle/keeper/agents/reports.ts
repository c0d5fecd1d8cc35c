import type { SessionUpdate } from "@agentclientprotocol/sdk";
import type { AgentDetails } from "#protocol/contract/agents.ts";
import { clip } from "./tools.ts";

const MAX_COMMANDS = 1000;

/** What an agent says about its session, of which only the latest counts. */
export class Reports {
  title: string | null = null;
  commands: AgentDetails["commands"] = [];
  usage: AgentDetails["usage"] = null;

  /** Stores an update. Returns false if it is of a kind that this class does not handle. */
  take(update: SessionUpdate): boolean {
    switch (update.sessionUpdate) {
      case "available_commands_update":
        this.commands = update.availableCommands
          .slice(0, MAX_COMMANDS)
          .map(({ name, description, input }) => ({ name, description: clip(description, 300), hint: input?.hint }));
        return true;
      case "usage_update": {
        const { used, size, cost } = update;
        this.usage = { used, size, cost: cost ? { amount: cost.amount, currency: cost.currency } : null };
        return true;
      }
      case "session_info_update":
        if (update.title) this.title = clip(update.title, 200);
        return true;
      default:
        return false;
    }
  }

  /** Uses the prompt's first line as the title, until the agent gives one. */
  setDefaultTitle(prompt: string): void {
    this.title ??= prompt.trim().split("\n")[0]?.slice(0, 80).toWellFormed() || null;
  }
}
