import { useRef, useState } from "react";
import { addEarlier, applyEvents, type Timeline } from "#protocol/agents/timeline.ts";
import type { AgentDetails } from "#protocol/contract/agents.ts";
import type { VibexError } from "#protocol/errors.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { useAttachment } from "../../bridge/hooks.ts";
import { call } from "../../bridge/remote.ts";

/** However fast an agent writes, its timeline is drawn no more often than this. */
const DRAW_PAUSE_MS = 40;

export interface Conversation {
  readonly timeline?: Timeline;
  readonly details?: AgentDetails;
  readonly error?: VibexError;
  readonly reload: () => void;
  readonly loadEarlier: () => Promise<void>;
}

/** Follows a session while `active`, and goes on from where it was. */
export function useConversation(host: string, agent: string, active: boolean): Conversation {
  const [timeline, setTimeline] = useState<Timeline>();
  const [details, setDetails] = useState<AgentDetails>();
  const state = useRef<{ timeline?: Timeline; resting?: boolean; earlier?: Promise<void> }>({}).current;

  const draw = () => {
    if (state.resting) return;
    const drawn = state.timeline;
    setTimeline(drawn);
    state.resting = true;
    setTimeout(() => {
      state.resting = false;
      if (state.timeline !== drawn) draw();
    }, DRAW_PAUSE_MS);
  };
  const { error, reload } = useAttachment(
    host,
    "agent.follow",
    active ? agent : undefined,
    () => ({ agent, after: state.timeline?.sequence }),
    async (stream) => {
      for await (const message of messagesOf(stream)) {
        if (message.type === "details") setDetails(message.details);
        else if (message.type === "page") state.timeline = message.page;
        else state.timeline &&= applyEvents(state.timeline, message.events);
        draw();
      }
    },
  );
  const fetchEarlier = async () => {
    const page = await call(host, "agent.timeline", { agent, before: state.timeline?.items[0]?.id });
    state.timeline &&= addEarlier(state.timeline, page);
    draw();
  };
  const loadEarlier = () =>
    (state.earlier ??= fetchEarlier().finally(() => {
      state.earlier = undefined;
    }));
  return { timeline, details, error, reload, loadEarlier };
}
