import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import type { AttachInputOf, CalleeStream } from "#protocol/wire/api.ts";
import { forwardStream, messagesOf } from "#protocol/wire/stream.ts";
import { callerAt } from "../../../host/private-socket.ts";
import { endAbandonedGroups } from "../../../host/process-groups.ts";
import type { KeeperApi } from "../../../keeper-api/api.ts";
import type { KeptCommand } from "../../../keeper-api/commands.ts";
import type { KeeperLink } from "../../../keeper-api/keeper-link.ts";
import type { Device } from "../../core/access/devices.ts";
import type { ServerContext, Work } from "../../core/context.ts";

type Request = AttachInputOf<RemoteApi, "exec">;
type ExecStream = CalleeStream<RemoteApi, "exec">;

/**
 * How many started commands are remembered. A client may reconnect after a long sleep, and must not start its command a
 * second time.
 */
const REMEMBERED_COMMANDS = 20_000;

/** Commands with no PTY. A keeper holds each one, and the server only carries its stream. */
export class Commands {
  readonly #context: ServerContext;
  readonly #held = new WeakMap<KeeperLink, KeptCommand[]>();
  /** Every command that this server has begun to start. */
  readonly #started = new Set<string>();
  readonly #starting = new Map<string, Promise<KeeperLink>>();
  readonly #clientStreams = new Map<string, ExecStream>();

  constructor(context: ServerContext) {
    const { keepers, layout } = context;
    this.#context = context;
    keepers.onAdopt((keeper) => this.#watch(keeper));
    keepers.onChange(async () => {
      await Promise.allSettled(keepers.all.map((keeper) => this.#list(keeper)));
      const pids = keepers.all.map(({ pid }) => pid);
      endAbandonedGroups(layout, pids);
    });
  }

  work(): Work[] {
    return this.#context.keepers.all.flatMap((keeper) =>
      (this.#held.get(keeper) ?? []).map(({ workspaceId, program }) => ({
        workspaceId,
        keeper,
        description: `command ${JSON.stringify(basename(program))}`,
      })),
    );
  }

  async attach(request: Request, stream: ExecStream, device: Device): Promise<void> {
    const id = `${device.id} ${request.id}`;
    // The command's previous stream may still be open, on a link that is not yet known to be dead.
    this.#clientStreams.get(id)?.close(new VibexError("connection_lost"));
    this.#clientStreams.set(id, stream);
    try {
      const keeper = await (this.#starting.get(id) ?? this.#findOrStart(id, request));
      // Each command gets its own connection to the keeper, so that its bulk data never delays a keystroke.
      using connection = await callerAt<KeeperApi>(keeper.found.socket);
      if (!connection) throw new VibexError("command_lost");
      if (this.#clientStreams.get(id) !== stream) return;
      const keeperStream = connection.attach("command.carry", { id, isResuming: request.resume !== undefined });
      await forwardStream(stream, keeperStream).catch((error: unknown) => {
        throw error === connection.wire.reason ? new VibexError("command_lost") : error;
      });
    } finally {
      if (this.#clientStreams.get(id) === stream) this.#clientStreams.delete(id);
    }
  }

  async #findOrStart(id: string, request: Request): Promise<KeeperLink> {
    const { generation } = this.#context.events;
    const isResuming = request.resume !== undefined;
    const hasForgotten = isResuming && this.#started.size >= REMEMBERED_COMMANDS;
    if (this.#started.has(id) || hasForgotten || (request.resume ?? generation) !== generation) return this.#find(id);
    if (this.#started.size < REMEMBERED_COMMANDS) this.#started.add(id);
    const starting = this.#start(id, request).finally(() => this.#starting.delete(id));
    this.#starting.set(id, starting);
    return starting;
  }

  async #find(id: string): Promise<KeeperLink> {
    const { all } = this.#context.keepers;
    await Promise.allSettled(all.map((keeper) => this.#list(keeper)));
    const holder = all.find((keeper) => this.#held.get(keeper)?.some((command) => command.id === id));
    if (holder) return holder;
    await all.find(({ isAnswering }) => !isAnswering)?.requireAnswer();
    throw new VibexError("command_lost");
  }

  async #start(id: string, request: Request): Promise<KeeperLink> {
    const { workspaces, environment, keepers } = this.#context;
    const workspace = workspaces.findActive(request.workspace);
    const cwd = resolve(workspace.path, request.cwd ?? ".");
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new VibexError("folder_missing", `The host has no folder ${cwd}.`);
    }
    const [program = "", ...args] = request.command;
    const { file, env } = await environment.locate(program, cwd);
    const keeper = await keepers.forNewWork();
    // Reading the login shell's environment can take seconds, and the user may have given up meanwhile.
    const signal = this.#clientStreams.get(id)?.signal;
    if (signal?.aborted && !VibexError.from(signal.reason).retryable) throw new VibexError("cancelled");
    await keeper.call("command.launch", { id, workspaceId: workspace.id, program, file, args, cwd, env });
    return keeper;
  }

  async #list(keeper: KeeperLink): Promise<void> {
    if (keeper.can("command.list")) this.#held.set(keeper, await keeper.call("command.list", {}));
  }

  /** A keeper of version 0.1.0 has no commands, and refuses this. */
  async #watch(keeper: KeeperLink): Promise<void> {
    for await (const held of messagesOf(keeper.caller.attach("command.watch", {}))) this.#held.set(keeper, held);
  }
}
