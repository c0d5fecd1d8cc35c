import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { splice } from "./splice.ts";

export interface LoopbackTunnel extends AsyncDisposable {
  readonly port: number;
}

export interface LoopbackTunnelOptions {
  /** Chosen by the system when absent. */
  readonly port?: number;
  /** Called for each connection. If it fails, that connection is reset and the tunnel goes on. */
  readonly dial: () => Promise<Duplex>;
}

/** Listens on 127.0.0.1 and joins each connection to a stream of its own. */
export async function openLoopbackTunnel({ port = 0, dial }: LoopbackTunnelOptions): Promise<LoopbackTunnel> {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    Promise.try(dial).then(
      (stream) => splice(socket, stream),
      () => socket.destroyed || socket.resetAndDestroy(),
    );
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
