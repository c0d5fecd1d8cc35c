import { once } from "node:events";
import { statSync } from "node:fs";
import { constants } from "node:os";
import { basename, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { OFFLINE_PATIENCE_MS } from "#protocol/limits.ts";
import type { AttachInputOf, CalleeStream, DownOf } from "#protocol/wire/api.ts";
import { ResumableStream } from "#protocol/wire/resumable.ts";
import { bytesOf, writeAll } from "#protocol/wire/stream.ts";
import type { Device } from "../access/devices.ts";
import type { ServerContext, Work } from "../context.ts";
import { endGroup, ProcessGroups } from "./process-groups.ts";
import { spawnPiped } from "./spawn-piped.ts";

type Request = AttachInputOf<RemoteApi, "exec">;
type ExecStream = CalleeStream<RemoteApi, "exec">;

/** A client that has slept comes back whenever it wakes, and must not start its command a second time. */
const REMEMBERED_COMMANDS = 20_000;
/** Longer than a client that is awake goes on trying. */
const ABANDON_AFTER_MS = OFFLINE_PATIENCE_MS + 60_000;

interface Running extends Work {
  readonly stream: ResumableStream<DownOf<RemoteApi, "exec">, never>;
  carrier?: ExecStream;
  abandon?: NodeJS.Timeout;
}

/** Commands with no PTY. They outlive a dropped link for a while, but not their client or this server. */
export class Commands {
  readonly #context: ServerContext;
  readonly #running = new Map<string, Running>();
  readonly #started = new Set<string>();
  readonly #groups: ProcessGroups;

  constructor(context: ServerContext) {
    this.#context = context;
    this.#groups = new ProcessGroups(context.layout.runDir);
    process.on("exit", () => {
      for (const { stream } of this.#running.values()) stream.close();
    });
  }

  work(): Work[] {
    return [...this.#running.values()];
  }

  async attach(request: Request, carrier: ExecStream, device: Device): Promise<void> {
    const id = `${device.id} ${request.id}`;
    const command = this.#running.get(id) ?? this.#start(id, request);
    clearTimeout(command.abandon);
    command.carrier = carrier;
    try {
      await command.stream.carryOn(carrier, request.resume !== undefined);
    } catch (thrown) {
      if (command.carrier !== carrier) return;
      if (!VibexError.from(thrown).retryable) command.stream.close(VibexError.from(thrown));
      else command.abandon = setTimeout(() => command.stream.close(), ABANDON_AFTER_MS);
    }
  }

  #start(id: string, request: Request): Running {
    const { events, workspaces } = this.#context;
    const mayHaveRun =
      this.#started.has(id) || (request.resume !== undefined && this.#started.size >= REMEMBERED_COMMANDS);
    if (mayHaveRun || (request.resume ?? events.generation) !== events.generation) throw new VibexError("command_lost");
    const workspace = workspaces.resolve(request.workspace);
    const cwd = resolve(workspace.path, request.cwd ?? ".");
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new VibexError("folder_missing", `The host has no folder ${cwd}.`);
    }
    const description = `command ${JSON.stringify(basename(request.command[0] ?? ""))}`;
    const command: Running = { workspaceId: workspace.id, description, stream: new ResumableStream() };
    const { stream } = command;
    this.#running.set(id, command);
    if (this.#started.size < REMEMBERED_COMMANDS) this.#started.add(id);
    stream.signal.addEventListener("abort", () => this.#running.delete(id));
    this.#run(request.command, cwd, stream).catch((error: unknown) => stream.close(VibexError.from(error)));
    return command;
  }

  async #run([program = "", ...args]: string[], cwd: string, stream: ExecStream): Promise<void> {
    const { file, env } = await this.#context.environment.locate(program, cwd);
    if (stream.signal.aborted) return;
    const options = { argv0: program, cwd, env: { ...env, PWD: cwd }, detached: true };
    const { child, stdin, stdout, stderr } = await spawnPiped(file, args, options).catch((error: unknown) => {
      throw new VibexError("command_not_runnable", `${program} could not be run: ${VibexError.from(error).message}`);
    });
    using _noted = this.#groups.note(Number(child.pid));
    const end = (): void => endGroup(Number(child.pid));
    if (stream.signal.aborted) end();
    stream.signal.addEventListener("abort", end);
    // A command need not read all of its input.
    pipeline(bytesOf(stream), stdin).catch(() => {});
    await Promise.all([once(child, "exit"), writeAll(stream, stdout, 0), writeAll(stream, stderr, 1)]);
    stream.signal.removeEventListener("abort", end);
    stdin.destroy();
    const exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : Number(child.exitCode);
    await stream.send({ type: "exit", exitCode });
  }
}
