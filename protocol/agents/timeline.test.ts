import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { TimelineEvent, TimelinePage } from "./items.ts";
import { addEarlier, applyEvents } from "./timeline.ts";

const EMPTY = { items: [], hasEarlier: false, sequence: 0 };

/** Each choice starts an item, or adds to or replaces an earlier one. */
function eventsOf(choices: number[]): TimelineEvent[] {
  const ids: number[] = [];
  return choices.map((choice, index) => {
    const sequence = index + 1;
    const id = (choice % 3 !== 0 && ids[choice % (ids.length || 1)]) || sequence;
    if (id === sequence) ids.push(id);
    const position = { id, sequence, at: sequence };
    return id !== sequence && choice % 2
      ? { ...position, text: `+${sequence}` }
      : { ...position, body: { kind: "message", text: `${sequence}` } };
  });
}

test("pages read at any moment, and events seen twice, add up to the same timeline", async () => {
  const property = fc.property(
    fc.array(fc.nat(), { minLength: 1, size: "medium" }),
    fc.nat(),
    fc.nat(),
    (choices, first, second) => {
      const events = eventsOf(choices);
      const opened = 1 + (first % events.length);
      const read = opened + (second % (events.length - opened + 1));
      const { items } = applyEvents(EMPTY, events.slice(0, opened));
      const last: TimelinePage = { items: items.slice(-2), hasEarlier: items.length > 2, sequence: opened };
      const earlier = applyEvents(EMPTY, events.slice(0, read)).items.filter(({ id }) => id < last.items[0]!.id);
      const timeline = addEarlier(applyEvents(last, events), { items: earlier, hasEarlier: false, sequence: read });
      expect(timeline.items).toEqual(applyEvents(EMPTY, events).items);
    },
  );
  await fc.assert(property, { seed: 7 });
});
