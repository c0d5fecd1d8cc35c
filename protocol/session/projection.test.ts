import { expect, test } from "vitest";
import { applyEvent } from "./projection.ts";
import { negotiate } from "./version.ts";

const start = { generation: 2, sequence: 5, collections: { terminals: [{ id: "a", name: "one" }] } };
const event = (sequence, name, payload, generation = 2) => ({ type: "event", generation, sequence, name, payload });
const renamed = { collection: "terminals", entity: { id: "a", name: "two" } };

test("events change a copy, in order", () => {
  const changed = applyEvent(start, event(6, "entity.changed", renamed));
  expect(changed.collections.terminals).toEqual([renamed.entity]);
  expect(
    applyEvent(changed, event(7, "entity.removed", { collection: "terminals", id: "a" })).collections.terminals,
  ).toEqual([]);
  expect(start.collections.terminals[0].name).toBe("one");
});

test("an event that was already seen changes nothing, and an unknown one only counts", () => {
  expect(applyEvent(start, event(5, "entity.changed", renamed))).toBe(start);
  expect(applyEvent(start, event(6, "from.the.future", {}))).toEqual({ ...start, sequence: 6 });
});

test("a gap or a new generation asks for a resync", () => {
  expect(applyEvent(start, event(7, "entity.changed", renamed))).toBe("resync_required");
  expect(applyEvent(start, event(6, "entity.changed", renamed, 3))).toBe("resync_required");
});

test("the newest shared revision is chosen, if there is one", () => {
  expect(negotiate({ min: 1, max: 3 }, { min: 2, max: 5 })).toBe(3);
  expect(negotiate({ min: 1, max: 1 }, { min: 2, max: 5 })).toBeUndefined();
});
