import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { VibexError } from "#protocol/errors.ts";
import { splice } from "#protocol/wire/splice.ts";
import type { Stream } from "#protocol/wire/stream.ts";

export async function connectPort(port: number, stream: Stream): Promise<void> {
  // A program that listens on "localhost" may have bound either address.
  const socket = (await dial("127.0.0.1", port, stream.signal)) ?? (await dial("::1", port, stream.signal));
  if (!socket) throw new VibexError("port_closed", `Nothing listens on port ${port} of the host.`);
  await splice(stream, socket);
}

async function dial(host: string, port: number, signal: AbortSignal): Promise<Socket | undefined> {
  const socket = connect({ host, port, allowHalfOpen: true, noDelay: true });
  try {
    await once(socket, "connect", { signal });
    return socket;
  } catch {
    socket.on("error", () => {}).destroy();
    return undefined;
  }
}
