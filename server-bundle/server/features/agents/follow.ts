import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { AgentDetails, agentsArea } from "#protocol/contract/agents.ts";
import type { ServerApi } from "#protocol/contract/declare.ts";
import { permits } from "#protocol/session/permission.ts";
import type { AttachInputOf, CalleeStream } from "#protocol/wire/api.ts";
import type { Device } from "../../core/access/devices.ts";
import type { Sessions } from "./sessions.ts";

type AgentsApi = ServerApi<typeof agentsArea>;

/**
 * Sends a timeline's committed events. Each client reads from the database at its own pace, so a slow one uses no
 * memory and blocks no other.
 */
export async function follow(
  { records, timelines }: Sessions,
  { agent, after }: AttachInputOf<AgentsApi, "agent.follow">,
  stream: CalleeStream<AgentsApi, "agent.follow">,
  device: Device,
): Promise<void> {
  const { id } = records.find(agent);
  // A client that is ahead of the timeline has seen events that a restore has removed, so it starts again from a page.
  let sequence = after !== undefined && after <= timelines.lastSequence(id) ? after : undefined;
  let seen: AgentDetails | undefined;
  while (!stream.signal.aborted) {
    const { details } = records.find(id).status;
    if (details !== seen) {
      const isSame = JSON.stringify(details) === JSON.stringify(seen);
      seen = details;
      if (!isSame) await stream.send({ type: "details", details: detailsFor(device, details) });
    } else if (sequence === undefined) {
      const page = timelines.page(id);
      sequence = page.sequence;
      await stream.send({ type: "page", page });
    } else {
      const events = timelines.eventsAfter(id, sequence);
      sequence = events.at(-1)?.sequence ?? sequence;
      if (events.length === 0) await records.changes(id).next(stream.signal);
      else if (await stream.send({ type: "events", events })) await yieldToEventLoop();
    }
  }
}

/**
 * Hides sign-in links from a device without full control, because whoever has a link can choose the account that the
 * agent signs in to.
 */
export function detailsFor(device: Device, details: AgentDetails): AgentDetails {
  return permits(device.permission, "full-control") ? details : { ...details, signInLinks: [] };
}
