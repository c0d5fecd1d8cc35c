import { applyEvent, type Projection } from "#protocol/session/projection.ts";
import type { Session } from "../connection/session.ts";
import type { Runtime } from "../runtime.ts";

type Frame = Parameters<NonNullable<Session["onFrame"]>>[0];

/** How many events are buffered while the state is being fetched. If more arrive, the state is fetched again. */
const MAX_HELD_FRAMES = 10_000;

/** Keeps a copy of the server's collections current, across drops, and reports each new one. Use one per runtime. */
export function mirrorState({ connection }: Runtime, onChange: (projection: Projection) => void): Disposable {
  const follow = (session: Session): void => {
    let projection: Projection | undefined;
    let held: Frame[] | undefined;

    const take = (frame: Frame): void => {
      if (held) {
        if (held.push(frame) > MAX_HELD_FRAMES) held.shift();
        return;
      }
      if (!projection || (frame.type !== "event" && frame.op !== "resync_required")) return;
      const next = frame.type === "event" ? applyEvent(projection, frame) : "resync_required";
      if (next === "resync_required") void fetch();
      else if (next !== projection) onChange((projection = next));
    };

    const fetch = async (): Promise<void> => {
      const missed: Frame[] = [];
      held = missed;
      // If this fails on a live connection the server is in trouble, so close it and start afresh on the next.
      projection = await session.caller.call("state.get", {}).catch(() => undefined);
      if (!projection) session.caller.wire.close();
      held = undefined;
      if (!projection || !session.onFrame) return;
      onChange(projection);
      for (const frame of missed) take(frame);
    };

    session.onFrame = take;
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
