import { bytesOf, type Stream } from "./stream.ts";
import type { ByteSocket } from "./transport.ts";

/**
 * Joins a stream to a socket, with flow control and half-close both ways. Resolves once both directions have
 * ended or either side has gone, and leaves both closed.
 */
export async function splice(stream: Stream<never, unknown>, socket: ByteSocket): Promise<void> {
  // The socket may have closed while the stream was being opened.
  if (socket.destroyed) return stream.close();
  const gone = Promise.withResolvers<void>();
  let lastSent: Promise<unknown> = Promise.resolve();
  socket.on("data", (chunk) => {
    socket.pause();
    lastSent = stream.write(chunk).then(() => socket.resume());
  });
  socket.on("end", () => {
    lastSent = stream.end();
  });
  // An error is always followed by "close", which is handled below.
  socket.on("error", () => {});
  socket.on("close", () => void lastSent.then(() => gone.resolve()));
  socket.resume();

  const receive = async (): Promise<void> => {
    for await (const bytes of bytesOf(stream)) {
      const flushed = Promise.withResolvers<void>();
      if (!socket.write(bytes, () => flushed.resolve())) await flushed.promise;
    }
    await new Promise<void>((resolve) => socket.end(() => resolve()));
    if (stream.signal.aborted) gone.resolve();
    else stream.signal.addEventListener("abort", () => gone.resolve(), { once: true });
  };
  receive().catch(gone.reject);
  try {
    await gone.promise;
  } finally {
    socket.destroy();
    stream.close();
  }
}
