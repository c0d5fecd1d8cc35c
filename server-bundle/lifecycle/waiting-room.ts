import { renameSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import type { Layout } from "../host/layout.ts";
import { listenOn } from "../host/private-socket.ts";

const MAX_WAITING = 512;

export interface WaitingRoom {
  /** Takes over the name of the server's socket. Call only as the old server is told to stop. */
  open(): void;
  /** Hands the waiting connections to the new server, and any that are accepted later. */
  admitTo(server: Server): void;
}

/**
 * Holds the connections that arrive after the old server stops and before the new one listens. If they were refused,
 * each client would probe the host and start a server, which takes several round trips longer than the upgrade.
 */
export async function prepareWaitingRoom(layout: Layout): Promise<WaitingRoom> {
  const path = join(layout.runDir, "next.sock");
  const waiting: Socket[] = [];
  let admit = (socket: Socket): unknown => waiting.push(socket);
  const listener = createServer({ pauseOnConnect: true, allowHalfOpen: true }, (socket) =>
    admit(socket.on("error", () => {})),
  );
  listener.maxConnections = MAX_WAITING;
  await listenOn(listener, path);
  listener.unref();
  return {
    open: () => renameSync(path, layout.serverSocket),
    admitTo(server) {
      admit = (socket) => server.emit("connection", socket) && socket.resume();
      for (const socket of waiting.splice(0)) admit(socket);
    },
  };
}
