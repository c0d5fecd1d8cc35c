import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import type { ClientChannel } from "ssh2";
import { joinedWrites } from "../../streams/joined-writes.ts";

/**
 * Wraps a channel in a standard Node duplex. An ssh2 channel does not follow Node's rules for destroy and close, and
 * never calls back a write that was pending when it closed.
 */
export function channelStream(channel: ClientChannel, socket: Socket): Duplex {
  let pendingWrite: ((error?: Error) => void) | undefined;
  const settleWrite = (error?: Error) => {
    const done = pendingWrite;
    pendingWrite = undefined;
    done?.(error);
  };
  const write = (bytes: Buffer, done: () => void) => {
    pendingWrite = done;
    // Without corking, ssh2 would make a system call for each packet of 32 KiB.
    socket.cork();
    channel.write(bytes, () => settleWrite());
    socket.uncork();
  };
  const stream = new Duplex({
    read: () => void channel.resume(),
    ...joinedWrites(write),
    final(done) {
      channel.end();
      done();
    },
    destroy(error, done) {
      // The channel reports its close only once all of its data has been read.
      channel.off("data", onData).resume().close();
      settleWrite(error ?? new Error("The channel is closed"));
      done(error);
    },
  });
  const onData = (chunk: Buffer) => {
    if (!stream.push(chunk)) channel.pause();
  };
  channel.on("data", onData);
  channel.on("end", () => stream.push(null));
  channel.on("error", () => {});
  channel.on("close", () => (stream.readableEnded ? stream.destroy() : stream.once("end", () => stream.destroy())));
  return stream.on("error", () => {});
}
