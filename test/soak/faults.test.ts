import { expect, test } from "vitest";
import { sshWorld } from "../support/world.ts";
import { FaultRun } from "./fault-run.ts";

test("cuts, stalls, server kills and upgrades lose and double no keystroke and no mutation", async () => {
  await using world = await sshWorld();
  await using run = await FaultRun.start(world, 1);
  const deck = { cut: 4, cutMidway: 5, stall: 2, outage: 2, kill: 4, upgrade: 1 };
  await run.deal(18, deck);
  expect(run.struck).toEqual(deck);
});
