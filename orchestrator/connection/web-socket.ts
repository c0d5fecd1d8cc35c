import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocket } from "ws";
import { type Credentials, type OpenTransport, type Session, startSession } from "#client/connection/session.ts";
import { MAX_FRAME_BYTES } from "#protocol/limits.ts";
import { webSocketTransport } from "#protocol/wire/transport.ts";
import type { ClientIdentity } from "../hosts/host-store.ts";
import { storedKeys } from "../hosts/stored-keys.ts";

/** Opens a WebSocket over a stream that already leads to the server. To cancel, destroy the stream. */
export function webSocketOver(socket: Duplex): OpenTransport {
  return (path) =>
    webSocketTransport(
      new WebSocket(`ws://localhost${path}`, {
        // The cast is safe, because HTTP and ws use only what every duplex stream has.
        createConnection: () => socket as Socket,
        perMessageDeflate: false,
        maxPayload: MAX_FRAME_BYTES,
        // Masking protects caching proxies from browser scripts. Neither is involved here, and ws skips the work for a
        // zero mask.
        generateMask: (mask) => mask.fill(0),
      }),
    );
}

/** Opens one session that does not reconnect. The socket is destroyed if the hello fails. */
export async function openSession(
  socket: Duplex,
  { identity, ...credentials }: Credentials & { readonly identity: ClientIdentity },
): Promise<Session> {
  try {
    return await startSession(
      webSocketOver(socket),
      storedKeys(() => identity),
      credentials,
    );
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
