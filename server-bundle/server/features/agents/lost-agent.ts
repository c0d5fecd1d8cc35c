import type { ItemBody, TimelineEvent } from "#protocol/agents/items.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AgentStatus } from "../../../keeper-api/agents.ts";
import type { AgentRecord } from "./records.ts";
import type { Timelines } from "./timelines.ts";

/**
 * The final status and events of a session whose process vanished. They leave nothing in its timeline waiting or
 * running.
 */
export function describeLostAgent(
  { id, status }: AgentRecord,
  timelines: Timelines,
): { status: AgentStatus; events: TimelineEvent[] } {
  const problem = new VibexError("agent_stale", undefined, {
    remedy: status.resumable ? undefined : { id: "replace_lost_agent" },
  }).toJSON();
  const events: TimelineEvent[] = [];
  const page = timelines.page(id);
  const put = (body: ItemBody, item?: number): void => {
    const sequence = page.sequence + events.length + 1;
    events.push({ id: item ?? sequence, sequence, at: Date.now(), body });
  };

  for (const request of status.requests) {
    const body = timelines.item(id, request.id)?.body;
    if (body && "answer" in body) put({ ...body, answer: { outcome: "withdrawn", by: null } }, request.id);
  }
  for (const { id: item, body } of page.items) {
    if (body.kind === "tool" && ["pending", "in_progress"].includes(body.status))
      put({ ...body, status: "failed" }, item);
  }
  const { turn, queue } = status.details;
  if (turn) put({ kind: "end", prompt: turn, reason: "failed", problem });
  else put({ kind: "notice", level: "warning", text: problem.message });
  for (const { prompt, text } of queue) {
    put({ kind: "prompt", prompt, text, files: [], images: [] });
    put({ kind: "end", prompt, reason: "unsent" });
  }
  const details = { ...status.details, turn: null, queue: [], signInLinks: [] };
  return { status: { ...status, state: "stale", requests: [], problem, pid: null, details }, events };
}
