import { Duplex } from "node:stream";
import type { ShellProcess } from "#tunnels/link.ts";
import { joinedWrites } from "#tunnels/streams/joined-writes.ts";

/** A shell's stdin and stdout as one stream, which starts with `first` and fails when the link does. */
export function shellDuplex(process: ShellProcess, first: Buffer, release: () => void): Duplex {
  const { stdin, stdout } = process;
  const duplex = new Duplex({
    allowHalfOpen: false,
    read: () => stdout.resume(),
    // Ignore write errors: they only mean that the shell has ended, and `ended` gives the better reason.
    ...joinedWrites((bytes, done) => stdin.write(bytes, () => done())),
    final: (done) => {
      stdin.end();
      done();
    },
    destroy: (error, done) => {
      release();
      done(error);
    },
  });
  // The link may fail before the caller has added its own error listener.
  duplex.on("error", () => {});
  if (first.length > 0) duplex.push(first);
  stdout.on("data", (chunk: Buffer) => {
    if (!duplex.destroyed && !duplex.push(chunk)) stdout.pause();
  });
  void process.ended.then(({ failure }) => {
    if (failure) duplex.destroy(failure);
    else if (stdout.readableEnded || stdout.destroyed) duplex.push(null);
    else stdout.once("end", () => duplex.push(null)).once("close", () => duplex.push(null));
  });
  return duplex;
}
