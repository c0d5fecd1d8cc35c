import type { Readable, Writable } from "node:stream";
import type { ByteSocket } from "#protocol/wire/transport.ts";

/** Two pipes as one socket. Quicker than `Duplex.from`, which waits for each write before it makes the next. */
export function pipeSocket(input: Readable, output: Writable): ByteSocket {
  output.on("error", (error: Error) => input.destroy(error));
  return {
    on: (event: string, listener: (value: never) => void) => input.on(event, listener as () => void),
    write: (chunk, done) => output.write(chunk, done),
    end: (done) => output.end(done),
    cork: () => output.cork(),
    uncork: () => output.uncork(),
    pause: () => input.pause(),
    resume: () => input.resume(),
    destroy: (error) => input.destroy(error),
  };
}
