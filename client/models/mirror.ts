import { applyEvent, type Projection } from "#protocol/session/projection.ts";
import type { Session } from "../connection/session.ts";
import type { Runtime } from "../runtime.ts";

type Frame = Parameters<NonNullable<Session["onFrame"]>>[0];

/** What may gather while the state is being fetched. Past this the gap is found, and it is fetched again. */
const MAX_HELD_FRAMES = 10_000;

/** Keeps a copy of the server's collections current, across drops, and reports each new one. One for each runtime. */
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
      // Only a server in trouble fails this on a live connection, and a new connection starts afresh.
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
