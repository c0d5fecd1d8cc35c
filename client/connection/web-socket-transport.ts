import { VibexError } from "#protocol/errors.ts";
import type { Transport } from "#protocol/wire/transport.ts";

/** A transport on the browser's standard `WebSocket`. `whenClosed` is the reason to report when the socket closes. */
export function standardWebSocketTransport(
  socket: WebSocket,
  whenClosed = new VibexError("connection_lost"),
): Transport {
  const transport: Transport = {
    listener: undefined,
    send: (frame) => socket.send(typeof frame === "string" ? frame : (frame as Uint8Array<ArrayBuffer>)),
    close: () => socket.close(),
  };
  socket.binaryType = "arraybuffer";
  socket.addEventListener("message", (event) => {
    const data = event.data as string | ArrayBuffer;
    transport.listener?.frame(typeof data === "string" ? data : new Uint8Array(data));
  });
  socket.addEventListener("close", () => transport.listener?.closed(whenClosed));
  return transport;
}
