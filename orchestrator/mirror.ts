import { applyEvent, type Projection } from "#protocol/projection.ts";
import type { EventFrame } from "#protocol/wire/frames.ts";
import type { Session } from "./connection/session.ts";
import type { Runtime } from "./runtime.ts";

/** Events that may gather while the state is being fetched. Past this the gap is found, and it is fetched again. */
const MAX_HELD_EVENTS = 10_000;

/** Keeps a copy of the server's collections current, across drops, and reports each new one. One for each runtime. */
export function mirrorState({ connection }: Runtime, onChange: (projection: Projection) => void): Disposable {
  const follow = (session: Session): void => {
    let projection: Projection | undefined;
    let held: EventFrame[] | undefined;

    const apply = (event: EventFrame): void => {
      if (held || !projection) {
        if (held && held.push(event) > MAX_HELD_EVENTS) held.shift();
        return;
      }
      const next = applyEvent(projection, event);
      if (next === "resync_required") void fetch();
      else if (next !== projection) onChange((projection = next));
    };

    const fetch = async (): Promise<void> => {
      if (held) return;
      const missed: EventFrame[] = [];
      held = missed;
      // Only a server in trouble fails this on a live connection, and a new connection starts afresh.
      projection = await session.caller.call("state.get", {}).catch(() => undefined);
      if (!projection) session.caller.wire.close();
      held = undefined;
      if (!projection || !session.onFrame) return;
      onChange(projection);
      for (const event of missed) apply(event);
    };

    session.onFrame = (frame) => {
      if (frame.type === "event") apply(frame);
      else if (frame.op === "resync_required") void fetch();
    };
    void fetch();
  };
  connection.on("session", follow);
  if (connection.session) follow(connection.session);
  return {
    [Symbol.dispose]() {
      connection.off("session", follow);
      if (connection.session) connection.session.onFrame = undefined;
    },
  };
}
