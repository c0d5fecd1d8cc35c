import type { Logger } from "pino";
import { VibexError } from "#protocol/errors.ts";
import type { Caller } from "#protocol/wire/caller.ts";
import { type KeeperApi, type KeeperIdentity, keeperSocket } from "../keeper/api.ts";
import type { Layout } from "../layout.ts";
import { spawnDaemon } from "../lifecycle/daemon.ts";
import { callerAt } from "../private-socket.ts";

export type Keeper = Caller<KeeperApi>;

const RETRY_MS = 5_000;

/** The server's connection to the keeper: adopts the one that runs, and starts one when none does. */
export class KeeperConnection {
  identity: KeeperIdentity | undefined;
  readonly #layout: Layout;
  readonly #log: Logger;
  readonly #listeners: ((keeper: Keeper) => Promise<void>)[] = [];
  #connection: Promise<Keeper> | undefined;
  #isQuitting = false;

  constructor(layout: Layout, log: Logger) {
    this.#layout = layout;
    this.#log = log;
  }

  /**
   * Runs for each new connection, before `get` gives it to anyone: the place to compare records with what the keeper
   * really holds. If the keeper dies, another is started at once and this runs again.
   */
  onConnect(listener: (keeper: Keeper) => Promise<void>): void {
    this.#listeners.push(listener);
  }

  get(): Promise<Keeper> {
    if (this.#isQuitting) return Promise.reject(new VibexError("server_stopped"));
    this.#connection ??= this.#connect().catch((cause: unknown) => {
      this.#connection = undefined;
      setTimeout(() => this.#reconnect(), RETRY_MS).unref();
      throw new VibexError("keeper_unavailable", undefined, { cause, detail: VibexError.from(cause).message });
    });
    return this.#connection;
  }

  /** Ends the keeper, unless it holds work that it was not told to end. */
  async quit(endWork: boolean): Promise<void> {
    const keeper = await this.get();
    this.#isQuitting = true;
    await retire(keeper, endWork);
  }

  async #connect(): Promise<Keeper> {
    let keeper = await this.#open();
    const isOutdated = this.identity?.versionDir !== this.#layout.versionDir;
    if (isOutdated && (await retire(keeper, false))) keeper = await this.#open();
    try {
      for (const listener of this.#listeners) await listener(keeper);
    } catch (error) {
      keeper.wire.close();
      throw error;
    }
    void keeper.closed.then(() => {
      this.#connection = this.identity = undefined;
      this.#reconnect();
    });
    return keeper;
  }

  async #open(): Promise<Keeper> {
    const path = keeperSocket(this.#layout);
    let keeper = await callerAt<KeeperApi>(path);
    if (!keeper) {
      // It fails if a keeper that an earlier server started has come up meanwhile, which is as good.
      const [started] = await Promise.allSettled([spawnDaemon(this.#layout, "keeper")]);
      keeper = await callerAt<KeeperApi>(path);
      if (!keeper) throw started.status === "rejected" ? started.reason : new VibexError("keeper_unavailable");
    }
    this.identity = await keeper.call("identify", {});
    this.#log.info(this.identity, "connected to the keeper");
    return keeper;
  }

  #reconnect(): void {
    if (!this.#isQuitting) this.get().catch((error: unknown) => this.#log.error(error, "no keeper"));
  }
}

async function retire(keeper: Keeper, endWork: boolean): Promise<boolean> {
  const { quitting } = await keeper.call("quit", { endWork });
  if (quitting) await keeper.closed;
  return quitting;
}
