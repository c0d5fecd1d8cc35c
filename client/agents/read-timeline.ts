import type { TimelineItem } from "#protocol/agents/items.ts";
import type { Remote } from "../remote.ts";

const MAX_PAGE_ITEMS = 1000;

/** The last `count` items of a session, oldest first. */
export async function readTimeline(
  remote: Remote,
  agent: string,
  count = Number.POSITIVE_INFINITY,
): Promise<TimelineItem[]> {
  const pages: TimelineItem[][] = [];
  for (let total = 0, hasEarlier = true; hasEarlier && total < count; ) {
    const limit = Math.min(count - total, MAX_PAGE_ITEMS);
    const page = await remote.call("agent.timeline", { agent, before: pages.at(-1)?.[0]?.id, limit });
    pages.push(page.items);
    total += page.items.length;
    hasEarlier = page.hasEarlier;
  }
  return pages.reverse().flat();
}
