import { applyEvent, type Projection } from "#protocol/session/projection.ts";
import type { Session } from "../connection/session.ts";
import type { Runtime } from "../runtime.ts";

type Frame = Parameters<NonNullable<Session["onFrame"]>>[0];

/** How many events are buffered while the state is being fetched. If more arrive, the state is fetched again. */
const MAX_BUFFERED_FRAMES = 10_000;

/**
 * Keeps a copy of the server's collections current across drops, and calls `onChange` with each new copy. Call it only
 * once for each runtime.
 */
export function mirrorState({ connection }: Runtime, onChange: (projection: Projection) => void): Disposable {
  const follow = (session: Session): void => {
    let projection: Projection | undefined;
    let buffered: Frame[] | undefined;

    const onFrame = (frame: Frame): void => {
      if (buffered) {
        if (buffered.push(frame) > MAX_BUFFERED_FRAMES) buffered.shift();
        return;
      }
      if (!projection || (frame.type !== "event" && frame.op !== "resync_required")) return;
      const next = frame.type === "event" ? applyEvent(projection, frame) : "resync_required";
      if (next === "resync_required") void fetch();
      else if (next !== projection) onChange((projection = next));
    };

    const fetch = async (): Promise<void> => {
      const missed: Frame[] = [];
      buffered = missed;
      // If this fails on a live connection, the server is in trouble. Close the connection and fetch again on the next
      // one.
      projection = await session.caller.call("state.get", {}).catch(() => undefined);
      if (!projection) session.caller.wire.close();
      buffered = undefined;
      if (!projection || !session.onFrame) return;
      onChange(projection);
      for (const frame of missed) onFrame(frame);
    };

    session.onFrame = onFrame;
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
