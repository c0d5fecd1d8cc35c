import type { DuplexOptions } from "node:stream";

/**
 * `write` and `writev` for a duplex on which each write becomes a packet. Buffered writes are joined, so that a frame's
 * header and body share one packet.
 */
export function joinedWrites(send: (bytes: Buffer, done: () => void) => void): Pick<DuplexOptions, "write" | "writev"> {
  return {
    write: (chunk: Buffer, _encoding, done) => send(chunk, done),
    writev: (chunks: { chunk: Buffer }[], done) => send(Buffer.concat(chunks.map(({ chunk }) => chunk)), done),
  };
}
