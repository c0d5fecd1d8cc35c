import { duplexPair } from "node:stream";
import { expect, test } from "vitest";
import { serve, uncheckedService } from "#protocol/wire/callee.ts";
import { Caller } from "#protocol/wire/caller.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import { EventLog } from "../../../keeper/agents/event-log.ts";
import { Events } from "../../core/events.ts";
import { openDatabase } from "../../storage/database.ts";
import { Intake } from "./intake.ts";
import { AgentRecords } from "./records.ts";
import { Timelines } from "./timelines.ts";

test("starts again after a broken stream and a failed commit, and records each event once", async () => {
  const database = openDatabase(":memory:");
  const [records, timelines] = [new AgentRecords({ database, events: new Events(1) }), new Timelines(database)];
  const agent = { id: "a", generation: 1 };
  records.save({ ...agent, workspaceId: "home", statusNumber: 0, status: { state: "starting" } });

  const log = new EventLog(() => ({ state: "idle" }));
  const say = (id: number) => {
    log.add({ id, sequence: id, at: 0, body: { kind: "message", text: `${id}` } });
    return log.seal();
  };
  let attempts = 0;
  const handlers = {
    "agent.events": (_, stream) => (attempts++ === 0 ? Promise.reject(new Error("Broken")) : log.serve(stream)),
  };
  const [near, far] = duplexPair();
  serve(socketTransport(far), uncheckedService(handlers));
  using keeper = new Caller(socketTransport(near));
  const intake = new Intake({ records, timelines, log: { error() {} } }, keeper, agent);

  await expect(intake.reached(say(1))).rejects.toThrow();
  await expect.poll(() => records.get("a")?.status.state).toBe("idle");

  database.pragma("query_only = ON");
  const second = say(2);
  await expect(intake.reached(second)).rejects.toThrow("readonly");
  database.pragma("query_only = OFF");
  await intake.reached(second);
  expect(timelines.eventsAfter("a", 0).map(({ id }) => id)).toEqual([1, 2]);
});
