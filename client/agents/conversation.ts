import type { TimelineEvent } from "#protocol/agents/items.ts";
import { addEarlier, applyEvents, type Timeline } from "#protocol/agents/timeline.ts";
import type { AgentDetails } from "#protocol/contract/agents.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import type { Remote } from "../remote.ts";

export interface ConversationChange {
  /** What has been added to the timeline or changed in it. Empty when only the details have changed. */
  readonly events: readonly TimelineEvent[];
  /** True when the events are a whole page, which has replaced the timeline. */
  readonly isPage: boolean;
}

/** A client's copy of one agent session: the end of its timeline, and its details. */
export class Conversation {
  timeline: Timeline | undefined;
  details: AgentDetails | undefined;
  readonly #remote: Remote;
  readonly #agent: string;
  #loadingEarlier: Promise<void> | undefined;

  /** With `after`, it starts empty and has only what follows that sequence number. Without, it starts with a page. */
  constructor(remote: Remote, agent: string, after?: number) {
    this.#remote = remote;
    this.#agent = agent;
    if (after !== undefined) this.timeline = { items: [], hasEarlier: false, sequence: after };
  }

  /**
   * Keeps this copy current across drops, until the signal is aborted. It can be called again later, and then goes
   * on from where it was. The next change is read only once `onChange` has finished.
   */
  follow(signal: AbortSignal, onChange: (change: ConversationChange) => unknown): Promise<void> {
    return this.#remote.follow("agent.follow", {
      signal,
      input: () => ({ agent: this.#agent, after: this.timeline?.sequence }),
      use: async (stream) => {
        for await (const message of messagesOf(stream)) {
          if (message.type === "details") {
            this.details = message.details;
            await onChange({ events: [], isPage: false });
          } else if (message.type === "page") {
            this.timeline = message.page;
            await onChange({ events: message.page.items, isPage: true });
          } else {
            this.timeline &&= applyEvents(this.timeline, message.events);
            await onChange({ events: message.events, isPage: false });
          }
        }
      },
    });
  }

  /** Adds the page before the first item. Calls that overlap share one request. */
  loadEarlier(): Promise<void> {
    this.#loadingEarlier ??= this.#fetchEarlier().finally(() => {
      this.#loadingEarlier = undefined;
    });
    return this.#loadingEarlier;
  }

  async #fetchEarlier(): Promise<void> {
    const page = await this.#remote.call("agent.timeline", { agent: this.#agent, before: this.timeline?.items[0]?.id });
    this.timeline &&= addEarlier(this.timeline, page);
  }
}
