import type { TimelineEvent, TimelineItem, TimelinePage } from "./items.ts";

/** A client's copy of the end of a session's timeline. Items that did not change keep their identity. */
export interface Timeline extends TimelinePage {
  /**
   * Events for items older than the loaded ones. They are kept because a page that is being fetched may predate them.
   */
  readonly early?: readonly TimelineEvent[];
}

const MAX_EARLY_EVENTS = 1000;

/** Returns a new timeline with the events applied. Events that it has already seen are ignored. */
export function applyEvents(timeline: Timeline, events: readonly TimelineEvent[]): Timeline {
  const items = [...timeline.items];
  const early = [...(timeline.early ?? [])];
  let { sequence } = timeline;
  for (const event of events) {
    if (event.sequence <= sequence) continue;
    sequence = event.sequence;
    if (timeline.hasEarlier && event.id < (items[0]?.id ?? 0)) early.push(event);
    else applyEvent(items, event);
  }
  return { items, sequence, hasEarlier: timeline.hasEarlier, early: early.slice(-MAX_EARLY_EVENTS) };
}

/** Prepends a page from `agent.timeline` to the loaded items. */
export function addEarlier(timeline: Timeline, page: TimelinePage): Timeline {
  const first = timeline.items[0]?.id ?? Number.POSITIVE_INFINITY;
  const items = page.items.filter(({ id }) => id < first);
  const start = items[0]?.id;
  if (start === undefined) return timeline;
  const early = timeline.early ?? [];
  for (const event of early) if (event.id >= start) applyEvent(items, event);
  return {
    items: [...items, ...timeline.items],
    sequence: timeline.sequence,
    hasEarlier: page.hasEarlier,
    early: early.filter(({ id }) => id < start),
  };
}

function applyEvent(items: TimelineItem[], event: TimelineEvent): void {
  const index = items.findLastIndex(({ id }) => id <= event.id);
  const item = items[index];
  if (item?.id !== event.id) {
    if ("body" in event) items.splice(index + 1, 0, event);
  } else if (event.sequence > item.sequence) {
    const { id, sequence, at } = event;
    if ("body" in event) items[index] = event;
    else if ("text" in item.body)
      items[index] = { id, sequence, at, body: { ...item.body, text: item.body.text + event.text } };
  }
}
