import type { Handlers } from "./api.ts";
import { splice } from "./splice.ts";
import { bytesOf, writeAll } from "./stream.ts";
import type { ByteSocket } from "./transport.ts";

/**
 * A link's sockets and shells, multiplexed over one byte stream. `vibex-server bridge` serves it on a host whose sshd
 * allows only one session or no forwarding. A connected client also serves it, to share its login with other clients on
 * the same computer. Both ends may be different versions, so only add to it.
 */
export interface LinkServiceApi {
  readonly methods: Record<never, never>;
  readonly attachments: {
    /** A connection to a Unix socket on the host. */
    socket: { input: { path: string }; up: never; down: never };
    /** `sh` on the host: bytes up are its stdin, and lanes 0 and 1 down its stdout and stderr. */
    shell: { input: object; up: never; down: { exitCode?: number } };
  };
}

export interface ServedShell extends Disposable {
  /** Resolves once all the input is written, or the shell has stopped reading. */
  feed(input: AsyncIterable<Uint8Array>): Promise<unknown>;
  readonly stdout: AsyncIterable<Uint8Array>;
  readonly stderr: AsyncIterable<Uint8Array>;
  readonly exitCode: Promise<number | undefined>;
}

export interface LinkServiceTarget {
  openSocket(path: string): Promise<ByteSocket>;
  startShell(): Promise<ServedShell>;
}

export function linkServiceHandlers(target: LinkServiceTarget): Handlers<LinkServiceApi, void> {
  return {
    socket: async ({ path }, stream) => splice(stream, await target.openSocket(path)),
    async shell(_input, stream) {
      using shell = await target.startShell();
      stream.signal.addEventListener("abort", () => shell[Symbol.dispose]());
      if (stream.signal.aborted) return;
      shell.feed(bytesOf(stream)).catch(() => {});
      await Promise.all([writeAll(stream, shell.stdout, 0), writeAll(stream, shell.stderr, 1)]);
      await stream.send({ exitCode: await shell.exitCode });
    },
  };
}
