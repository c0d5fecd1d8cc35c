import { once } from "node:events";
import { constants } from "node:os";
import { pipeline } from "node:stream/promises";
import { VibexError } from "#protocol/errors.ts";
import { OFFLINE_TIMEOUT_MS } from "#protocol/limits.ts";
import { ResumableStream } from "#protocol/wire/resumable.ts";
import { bytesOf, type Stream, writeAll } from "#protocol/wire/stream.ts";
import type { Layout } from "../../host/layout.ts";
import { endGroup, recordGroup } from "../../host/process-groups.ts";
import type { CommandExit, CommandLaunch } from "../../keeper-api/commands.ts";
import { spawnPiped } from "./spawn-piped.ts";

/** How long a command waits for its client to come back. Longer than a client keeps trying to reconnect. */
const ABANDON_AFTER_MS = OFFLINE_TIMEOUT_MS + 60_000;

/**
 * A command with no PTY. It survives a lost link or a server restart, and is ended if its client does not come back.
 */
export class LiveCommand {
  readonly launch: CommandLaunch;
  /** Resolves once the stream is closed and the process has ended. */
  readonly ended: Promise<void>;
  readonly #stream = new ResumableStream<CommandExit, never>();
  #carrier: Stream<CommandExit> | undefined;
  #abandon: NodeJS.Timeout | undefined;
  #failure: VibexError | undefined;

  constructor(layout: Layout, launch: CommandLaunch) {
    this.launch = launch;
    this.#awaitClient();
    const ran = this.#run(layout).catch((error: unknown) => {
      // Keep the failure until a client has received it.
      this.#failure = VibexError.from(error);
      if (this.#carrier) this.end(this.#failure);
    });
    this.ended = Promise.all([ran, once(this.#stream.signal, "abort")]).then(() => clearTimeout(this.#abandon));
  }

  get isOpen(): boolean {
    return !this.#stream.signal.aborted;
  }

  async carry(carrier: Stream<CommandExit>, isResuming: boolean): Promise<void> {
    if (this.#failure) {
      this.end();
      throw this.#failure;
    }
    clearTimeout(this.#abandon);
    this.#carrier = carrier;
    try {
      await this.#stream.runOver(carrier, isResuming);
    } catch (thrown) {
      if (this.#carrier !== carrier) return;
      this.#carrier = undefined;
      if (VibexError.from(thrown).retryable) this.#awaitClient();
      else this.end(VibexError.from(thrown));
    }
  }

  end(error?: VibexError): void {
    this.#stream.close(error);
  }

  #awaitClient(): void {
    this.#abandon = setTimeout(() => this.end(), ABANDON_AFTER_MS);
  }

  async #run(layout: Layout): Promise<void> {
    const { program, file, args, cwd, env } = this.launch;
    const stream = this.#stream;
    const options = { argv0: program, cwd, env: { ...env, PWD: cwd }, detached: true };
    const { child, stdin, stdout, stderr } = await spawnPiped(file, args, options).catch((thrown: unknown) => {
      const error = VibexError.from(thrown);
      if (error.code === "host_limit") throw error;
      throw new VibexError("command_not_runnable", `${program} could not be run: ${error.message}`);
    });
    using _noted = recordGroup(layout, Number(child.pid));
    let ending: Promise<void> | undefined;
    const end = (): void => {
      // Close the pipes too, because a process that has left the group may hold them open for ever.
      ending = endGroup(Number(child.pid)).then(() => void [stdout, stderr].map((pipe) => pipe.destroy()));
    };
    if (stream.signal.aborted) end();
    stream.signal.addEventListener("abort", end);
    // Ignore write errors, because a command need not read all of its input.
    pipeline(bytesOf(stream), stdin).catch(() => {});
    await Promise.allSettled([once(child, "exit"), writeAll(stream, stdout, 0), writeAll(stream, stderr, 1)]);
    stream.signal.removeEventListener("abort", end);
    stdin.destroy();
    await ending;
    const exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : Number(child.exitCode);
    await stream.send({ type: "exit", exitCode });
  }
}
