import type { DuplexOptions } from "node:stream";

/** The writing half of a duplex on which each write is a packet. A frame's header and its body then go in one. */
export function joinedWrites(send: (bytes: Buffer, done: () => void) => void): Pick<DuplexOptions, "write" | "writev"> {
  return {
    write: (chunk: Buffer, _encoding, done) => send(chunk, done),
    writev: (chunks: { chunk: Buffer }[], done) => send(Buffer.concat(chunks.map(({ chunk }) => chunk)), done),
  };
}
