import { useRef, useState } from "react";
import { Conversation } from "#client/agents/conversation.ts";
import { useEpoch } from "../../bridge/app-state.ts";
import { remoteOf } from "../../bridge/runtime.ts";
import { type Task, useTask } from "../../bridge/use-task.ts";

/** However fast an agent writes, its timeline is drawn no more often than this. */
const DRAW_INTERVAL_MS = 40;

export interface ConversationView extends Task, Partial<Pick<Conversation, "timeline" | "details">> {
  readonly loadEarlier: () => Promise<void>;
}

/** Follows an agent session while `active` is true. When it is true again, it continues from where it stopped. */
export function useConversation(host: string, agent: string, active: boolean): ConversationView {
  const [conversation] = useState(() => new Conversation(remoteOf(host), agent));
  const [timeline, setTimeline] = useState(conversation.timeline);
  const [details, setDetails] = useState(conversation.details);
  const drewRecently = useRef(false);

  const draw = () => {
    setDetails(conversation.details);
    if (drewRecently.current) return;
    const drawn = conversation.timeline;
    setTimeline(drawn);
    drewRecently.current = true;
    setTimeout(() => {
      drewRecently.current = false;
      if (conversation.timeline !== drawn) draw();
    }, DRAW_INTERVAL_MS);
  };
  const task = useTask(active ? agent : undefined, useEpoch(host), (signal) => conversation.follow(signal, draw));
  return { ...task, timeline, details, loadEarlier: () => conversation.loadEarlier().then(draw) };
}
