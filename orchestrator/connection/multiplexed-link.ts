import { Duplex, PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { VibexError } from "#protocol/errors.ts";
import { Caller } from "#protocol/wire/caller.ts";
import type { LinkServiceApi } from "#protocol/wire/link-service.ts";
import { bytesOf, type Stream, writeAll } from "#protocol/wire/stream.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import type { ShellEnd, ShellProcess } from "#tunnels/link.ts";
import { joinedWrites } from "#tunnels/streams/joined-writes.ts";

/** Carries many shells and sockets over one byte stream, which leads to `vibex-server bridge` or to a shared login. */
export class MultiplexedLink implements AsyncDisposable {
  readonly caller: Caller<LinkServiceApi>;
  readonly closed: Promise<VibexError>;

  constructor(carrier: Duplex) {
    this.caller = new Caller<LinkServiceApi>(socketTransport(carrier));
    this.closed = this.caller.closed;
  }

  /**
   * Returns without waiting for the host. If nothing listens at the path, the stream fails with `socket_unavailable`.
   */
  openSocket = async (path: string): Promise<Duplex> => duplexOf(this.caller.attach("socket", { path }));

  async shell(): Promise<ShellProcess> {
    const stream = this.caller.attach("shell", {});
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    writeAll(stream, stdin).then(
      () => stream.end(),
      () => stream.close(),
    );
    const receive = async (): Promise<ShellEnd> => {
      let end: ShellEnd = {};
      async function* output(): AsyncGenerator<Uint8Array> {
        for await (const { bytes, lane, message } of stream) {
          if (!bytes) end = message;
          else if (lane === 0) yield bytes;
          else stderr.write(bytes);
        }
      }
      try {
        await pipeline(output, stdout, { end: false, signal: disposed.signal });
      } catch (error) {
        if (!disposed.signal.aborted) end = { failure: VibexError.from(error) };
      }
      stdout.end();
      stderr.end();
      return end;
    };
    const disposed = new AbortController();
    const dispose = (): void => {
      disposed.abort();
      stream.close();
    };
    return { stdin, stdout, stderr, ended: receive(), [Symbol.dispose]: dispose };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.caller.wire.close();
  }
}

function duplexOf(stream: Stream): Duplex {
  const source = bytesOf(stream);
  const duplex: Duplex = new Duplex({
    read() {
      source.next().then(
        ({ value }) => duplex.push(value ?? null),
        (error: unknown) => duplex.destroy(VibexError.from(error)),
      );
    },
    ...joinedWrites((bytes, done) => void stream.write(bytes).finally(done)),
    final: (done) => void stream.end().finally(done),
    destroy(error, done) {
      stream.close();
      done(error);
    },
  });
  // The stream may fail before the caller has added an error listener, which would crash the process.
  return duplex.on("error", () => {});
}
