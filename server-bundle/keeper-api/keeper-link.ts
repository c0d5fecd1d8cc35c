import { basename } from "node:path";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { notAnswering } from "#protocol/installation/keeper-status.ts";
import { releaseOf } from "#protocol/installation/reports.ts";
import type { CallOptions, InputOf, MethodName, OutputOf } from "#protocol/wire/api.ts";
import type { Caller } from "#protocol/wire/caller.ts";
import type { Layout } from "../host/layout.ts";
import { callerAt } from "../host/private-socket.ts";
import type { KeeperApi, KeeperIdentity } from "./api.ts";
import { type FoundKeeper, findKeepers } from "./sockets.ts";

/** A keeper that sends nothing for this long after a ping counts as not answering. */
const SILENCE_MS = 3_000;
/** How often a keeper is pinged while a call waits for it. */
const RECHECK_MS = 2_000;

/** A connection to one keeper. Nothing that goes through `call` can hang on a keeper that has stopped answering. */
export class KeeperLink implements Disposable {
  readonly caller: Caller<KeeperApi>;
  readonly found: FoundKeeper;
  /** Unknown until the keeper has answered once. */
  identity: KeeperIdentity | undefined;
  /** As of the last ping. */
  isAnswering = true;
  /** Called when a keeper that was not answering answers again. */
  onRecovered: (() => void) | undefined;
  readonly #identified: Promise<void>;
  #users = 0;
  #check: Promise<boolean> | undefined;
  #settlePing: ((isAnswering: boolean) => void) | undefined;

  constructor(caller: Caller<KeeperApi>, found: FoundKeeper) {
    this.caller = caller;
    this.found = found;
    void caller.closed.then(() => this.#settlePing?.(false));
    this.#identified = caller.call("identify", {}).then(
      (identity) => {
        this.identity = identity;
      },
      () => caller.wire.close(),
    );
  }

  /** Connects to every keeper but the known ones. Those that do not answer are included. */
  static async toAll(layout: Layout, known: readonly KeeperLink[] = []): Promise<KeeperLink[]> {
    const connect = async (found: FoundKeeper): Promise<KeeperLink[]> => {
      const caller = await callerAt<KeeperApi>(found.socket);
      const link = caller && new KeeperLink(caller, found);
      await link?.answers();
      return link && !link.isGone ? [link] : [];
    };
    const isKnown = ({ pid, socket }: FoundKeeper): boolean =>
      known.some((link) => link.pid === pid || link.found.socket === socket);
    const links = (
      await Promise.all(
        findKeepers(layout)
          .filter((found) => !isKnown(found))
          .map(connect),
      )
    ).flat();
    // A keeper of version 0.1.0 can have two sockets, as it makes its own again whenever that is missing.
    const unique = new Map(links.map((link) => [link.pid, link]));
    for (const link of links) if (unique.get(link.pid) !== link) link[Symbol.dispose]();
    return [...unique.values()];
  }

  get pid(): number | undefined {
    return this.identity?.pid ?? this.found.pid;
  }

  get versionDir(): string | undefined {
    return this.identity?.versionDir ?? this.found.versionDir;
  }

  get version(): string | null {
    return this.versionDir ? releaseOf(basename(this.versionDir)) : null;
  }

  get isGone(): boolean {
    return this.caller.wire.reason !== undefined;
  }

  get isInUse(): boolean {
    return this.#users > 0;
  }

  /** Whether the keeper supports a method that was added after version 0.1.0. */
  can(name: MethodName<KeeperApi>): boolean {
    return this.identity?.abilities?.includes(name) ?? false;
  }

  /** Marks the keeper as in use, so that it is not asked to exit meanwhile. */
  use(): Disposable {
    this.#users++;
    return {
      [Symbol.dispose]: () => {
        this.#users--;
      },
    };
  }

  /** Pings, unless the keeper is already known not to answer. False also for a keeper that is gone. */
  answers(): Promise<boolean> {
    this.#check ??= this.#ping();
    return this.#check;
  }

  async requireAnswer(): Promise<void> {
    if (await this.answers()) return;
    if (this.isGone) throw new VibexError("keeper_unavailable", "The keeper has just exited.");
    throw notAnswering({ pid: this.pid ?? null, version: this.version });
  }

  /** Pings first, so that a keeper which recovers does not carry out a call that was refused long ago. */
  async call<Name extends MethodName<KeeperApi>>(
    name: Name,
    input: InputOf<KeeperApi, Name>,
    options?: CallOptions,
  ): Promise<OutputOf<KeeperApi, Name>> {
    using _use = this.use();
    await this.requireAnswer();
    const silence = Promise.withResolvers<never>();
    using _recheck = setInterval(() => void this.requireAnswer().catch(silence.reject), RECHECK_MS);
    try {
      return await Promise.race([this.caller.call(name, input, options), silence.promise]);
    } catch (error) {
      throw hasCode(error, "method_unknown") ? new VibexError("keeper_outdated") : error;
    }
  }

  [Symbol.dispose](): void {
    this.caller[Symbol.dispose]();
  }

  async #ping(): Promise<boolean> {
    if (this.isGone) return false;
    const { wire } = this.caller;
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const sentAt = performance.now();
    const judge = (): void => {
      if (this.#settlePing !== resolve || performance.now() - Math.max(sentAt, wire.lastReceivedAt) < SILENCE_MS)
        return;
      this.isAnswering = false;
      resolve(false);
    };
    // Check in an immediate. If this process was the one that stalled, the keeper's reply is then read first.
    using _timer = setInterval(() => setImmediate(judge), SILENCE_MS / 10);
    this.#settlePing = resolve;
    wire.ping(() => {
      const hasRecovered = !this.isAnswering;
      this.#check = this.#settlePing = undefined;
      this.isAnswering = true;
      void this.#identified.then(() => {
        resolve(!this.isGone);
        if (hasRecovered) this.onRecovered?.();
      });
    });
    return await promise;
  }
}
