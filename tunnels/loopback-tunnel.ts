import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { hasCode, VibexError } from "#protocol/errors.ts";

export interface LoopbackTunnel extends AsyncDisposable {
  readonly port: number;
}

export interface LoopbackTunnelOptions {
  /** Chosen by the system when absent. */
  readonly port?: number;
  /** Handles each accepted connection. If it rejects, that connection is reset and the tunnel stays open. */
  readonly join: (socket: Socket) => Promise<void>;
}

/** Listens on 127.0.0.1 and passes each connection to `join`. */
export async function openLoopbackTunnel({ port = 0, join }: LoopbackTunnelOptions): Promise<LoopbackTunnel> {
  const sockets = new Set<Socket>();
  // Sockets start paused, so that `join` misses neither data nor the end of the stream while it connects.
  const server = createServer({ allowHalfOpen: true, noDelay: true, pauseOnConnect: true }, (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    join(socket).catch(() => socket.destroyed || socket.resetAndDestroy());
  });
  server.on("error", () => {}).listen({ host: "127.0.0.1", port, exclusive: true });
  await once(server, "listening").catch((cause: unknown) => {
    if (hasCode(cause, "EADDRINUSE")) throw new VibexError("port_in_use", `Local port ${port} is in use.`, { cause });
    if (hasCode(cause, "EACCES"))
      throw new VibexError("port_in_use", `The system reserves local port ${port}.`, { cause });
    throw cause;
  });

  return {
    port: (server.address() as AddressInfo).port,
    async [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      if (server.listening) await server[Symbol.asyncDispose]();
    },
  };
}
