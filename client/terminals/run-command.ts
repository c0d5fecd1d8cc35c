import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { OFFLINE_TIMEOUT_MS } from "#protocol/limits.ts";
import type { DownOf } from "#protocol/wire/api.ts";
import { ResumableStream } from "#protocol/wire/resumable.ts";
import { writeAll } from "#protocol/wire/stream.ts";
import type { Runtime } from "../runtime.ts";

export interface CommandRequest {
  readonly command: string[];
  readonly workspace?: string;
  /** An absolute path, or one relative to the workspace. */
  readonly cwd?: string;
  readonly stdin?: AsyncIterable<Uint8Array>;
  /** Returning a promise holds further output back until it settles. */
  readonly output: (bytes: Uint8Array, from: "stdout" | "stderr") => unknown;
  /** Aborting ends the command. */
  readonly signal?: AbortSignal;
}

/** Runs a command with no PTY and returns its exit code. No byte is lost or repeated if the link drops. */
export async function runCommand(runtime: Runtime, request: CommandRequest): Promise<number> {
  const { command, workspace, cwd, stdin, output, signal } = request;
  using stream = new ResumableStream<never, DownOf<RemoteApi, "exec">>();
  const fail = (error: unknown): void => stream.close(VibexError.from(error));
  const id = crypto.randomUUID();
  /** The generation of the server that may have started the command. */
  let resume: number | undefined;
  runtime
    .follow("exec", {
      signal,
      offlineTimeoutMs: OFFLINE_TIMEOUT_MS,
      input: () => ({ id, command, workspace, cwd, resume }),
      use(carrier, { generation }) {
        const isResuming = resume !== undefined;
        resume ??= generation;
        // Stdin is read only from now on, because the login may have needed the keyboard.
        if (!isResuming) (stdin ? writeAll(stream, stdin) : Promise.resolve()).then(() => stream.end(), fail);
        return stream.runOver(carrier, isResuming);
      },
    })
    .catch(fail);
  for await (const { bytes, lane, message } of stream) {
    if (!bytes) return message.exitCode;
    await output(bytes, lane === 0 ? "stdout" : "stderr");
  }
  throw new VibexError("command_lost");
}
