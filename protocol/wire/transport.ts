import { hasCode, VibexError } from "../errors.ts";
import { MAX_FRAME_BYTES } from "../limits.ts";
import { decodeText, encodeText, joinBytes, readUint32, writeUint32 } from "./frames.ts";

export type Frame = string | Uint8Array;

export interface TransportListener {
  frame(frame: Frame): void;
  closed(reason: VibexError): void;
}

/** Carries whole frames, in order. */
export interface Transport {
  /** The listener can be replaced, so that the hello can pass the connection to the wire without missing a frame. */
  listener: TransportListener | undefined;
  send(frame: Frame): void;
  /** Sends pending frames if it can, and closes the connection. */
  close(): void;
}

/** The part of a Node duplex stream that is used here. This folder cannot import Node's types. */
export interface ByteSocket {
  readonly destroyed?: boolean;
  on(event: "data", listener: (chunk: Uint8Array) => void): unknown;
  on(event: "error", listener: (error: Error) => void): unknown;
  on(event: "end" | "close", listener: () => void): unknown;
  write(chunk: Uint8Array, done?: () => void): boolean;
  end(done?: () => void): unknown;
  cork(): void;
  uncork(): void;
  pause(): unknown;
  resume(): unknown;
  destroy(error?: Error): unknown;
}

/** The part of a `ws` WebSocket that is used here. */
export interface MessageSocket {
  on(event: "message", listener: (data: Uint8Array, isBinary: boolean) => void): unknown;
  on(event: "error", listener: (error: Error) => void): unknown;
  on(event: "close", listener: () => void): unknown;
  send(data: Frame): void;
  close(): void;
}

export function webSocketTransport(socket: MessageSocket): Transport {
  const transport: Transport = {
    listener: undefined,
    send: (frame) => socket.send(frame),
    close: () => socket.close(),
  };
  socket.on("message", (data, isBinary) => transport.listener?.frame(isBinary ? data : decodeText(data)));
  socket.on("error", (error) => transport.listener?.closed(connectionLost(error)));
  socket.on("close", () => transport.listener?.closed(connectionLost()));
  return transport;
}

const TEXT_FLAG = 0x80000000;
const PREFIX_BYTES = 4;

/** Sends frames over a plain byte stream. Each starts with a four-byte length, whose top bit is set for text. */
export function socketTransport(socket: ByteSocket): Transport {
  const transport: Transport = {
    listener: undefined,
    send(frame) {
      const isText = typeof frame === "string";
      const body = isText ? encodeText(frame) : frame;
      socket.cork();
      socket.write(writeUint32(new Uint8Array(PREFIX_BYTES), 0, body.length + (isText ? TEXT_FLAG : 0)));
      socket.write(body);
      socket.uncork();
    },
    close: () => void socket.end(() => socket.destroy()),
  };
  const unread = new ByteQueue();
  let prefix: number | undefined;
  socket.on("data", (chunk) => {
    unread.push(chunk);
    for (;;) {
      const wanted = prefix === undefined ? PREFIX_BYTES : prefix % TEXT_FLAG;
      if (wanted > MAX_FRAME_BYTES) return void socket.destroy(new VibexError("frame_too_large"));
      if (unread.length < wanted) return;
      const bytes = unread.take(wanted);
      if (prefix !== undefined) transport.listener?.frame(prefix >= TEXT_FLAG ? decodeText(bytes) : bytes);
      prefix = prefix === undefined ? readUint32(bytes, 0) : undefined;
    }
  });
  socket.on("error", (error) => transport.listener?.closed(connectionLost(error)));
  socket.on("end", () => transport.listener?.closed(connectionLost()));
  socket.on("close", () => transport.listener?.closed(connectionLost()));
  return transport;
}

function connectionLost(cause?: Error): VibexError {
  if (cause instanceof VibexError) return cause;
  if (hasCode(cause, "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH")) return new VibexError("frame_too_large");
  return new VibexError("connection_lost", undefined, { cause });
}

class ByteQueue {
  length = 0;
  readonly #chunks: Uint8Array[] = [];

  push(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
    this.length += chunk.length;
  }

  take(count: number): Uint8Array {
    const parts: Uint8Array[] = [];
    for (let missing = count; missing > 0; ) {
      const chunk = this.#chunks.shift();
      if (!chunk) break;
      if (chunk.length > missing) this.#chunks.unshift(chunk.subarray(missing));
      parts.push(chunk.subarray(0, missing));
      missing -= chunk.length;
    }
    this.length -= count;
    return joinBytes(parts);
  }
}
