import type { Logger } from "pino";
import type { KeeperStatus } from "#protocol/contract/runtime.ts";
import { VibexError } from "#protocol/errors.ts";
import { spawnDaemon } from "../../host/daemon.ts";
import type { Layout } from "../../host/layout.ts";
import { endKeepers } from "../../keeper-api/end-keepers.ts";
import { KeeperLink } from "../../keeper-api/keeper-link.ts";
import { firstVersionSocket, pointFirstVersionSocketAt } from "../../keeper-api/sockets.ts";

const RETRY_MS = 5_000;
/** How often a keeper that gets no new work is asked whether it is empty. */
const RETIRE_INTERVAL_MS = 2_000;

/** The host's keepers. New work goes to one of this build. The others keep what they hold, and exit when empty. */
export class Keepers {
  all: readonly KeeperLink[] = [];
  /** The one that gets new work. */
  current: KeeperLink | undefined;
  readonly #layout: Layout;
  readonly #log: Logger;
  readonly #adoptListeners: ((keeper: KeeperLink) => Promise<void>)[] = [];
  readonly #changeListeners: (() => Promise<void>)[] = [];
  #choosing: Promise<KeeperLink> | undefined;
  #retiring: NodeJS.Timeout | undefined;
  #isQuitting = false;

  constructor(layout: Layout, log: Logger) {
    this.#layout = layout;
    this.#log = log;
  }

  /**
   * Runs for each keeper that is found or started. The listener may run until that keeper exits, and its failure is
   * ignored.
   */
  onAdopt(listener: (keeper: KeeperLink) => Promise<void>): void {
    this.#adoptListeners.push(listener);
  }

  /** Runs when a keeper is found, is lost or answers again. Features reconcile their records with the keepers here. */
  onChange(listener: () => Promise<void>): void {
    this.#changeListeners.push(listener);
  }

  /** A keeper of this build that answers. One is started if need be. The first call also adopts those that run. */
  async forNewWork(): Promise<KeeperLink> {
    const { current } = this;
    if (this.#isQuitting) throw new VibexError("server_stopped");
    if (current && (await current.answers())) return current;
    if (this.current && this.current !== current) return this.current;
    this.#choosing ??= this.#choose().finally(() => {
      this.#choosing = undefined;
    });
    return this.#choosing;
  }

  /** Finds out which keepers answer. */
  async check(): Promise<void> {
    await Promise.all(this.all.map((keeper) => keeper.answers()));
  }

  describe(work: readonly { keeper?: KeeperLink; description: string }[]): KeeperStatus[] {
    return this.all.map((keeper) => ({
      pid: keeper.pid ?? null,
      version: keeper.version,
      isOtherBuild: keeper.versionDir !== this.#layout.versionDir,
      isAnswering: keeper.isAnswering,
      work: work.filter((each) => each.keeper === keeper).map(({ description }) => description),
    }));
  }

  /** Ends the keepers. Without `endWork`, only those that are empty. */
  async quit(endWork: boolean): Promise<void> {
    this.#isQuitting = true;
    await this.#choosing?.catch(() => {});
    await (endWork ? endKeepers(this.#layout) : Promise.all(this.all.map(quitIfEmpty)));
  }

  async #choose(): Promise<KeeperLink> {
    const keeper = (await this.#findOwn()) ?? (await this.#start());
    const firstVersion = this.all.find(({ found }) => found.socket === firstVersionSocket(this.#layout));
    // If the pid of a version 0.1.0 keeper is unknown, its socket cannot be renamed. It must then stay, or no later
    // server would find that keeper.
    if (!firstVersion || firstVersion.pid !== undefined) {
      await Promise.try(() => pointFirstVersionSocketAt(this.#layout, Number(keeper.pid), firstVersion?.pid)).catch(
        (error: unknown) => this.#log.error(error, "a rollback to 0.1.0 would not find every keeper"),
      );
    }
    await this.#announceChange();
    this.current = keeper;
    // Retire empty keepers before the server reports ready, so that an upgrade can remove their versions.
    await this.#retireOthers();
    return keeper;
  }

  async #start(): Promise<KeeperLink> {
    // A failed start does not matter if a keeper that an earlier server started has come up meanwhile.
    const [started] = await Promise.allSettled([spawnDaemon(this.#layout, "keeper")]);
    const keeper = await this.#findOwn();
    if (keeper) return keeper;
    const cause = started.status === "rejected" ? VibexError.from(started.reason) : undefined;
    if (cause?.code === "host_limit") throw cause;
    throw new VibexError("keeper_unavailable", undefined, { cause, detail: cause?.message });
  }

  /** Adopts any keepers that are new, and returns the oldest of this build that answers. */
  async #findOwn(): Promise<KeeperLink | undefined> {
    for (const keeper of await KeeperLink.toAll(this.#layout, this.all)) this.#adopt(keeper);
    return this.all
      .filter(({ identity, isAnswering }) => isAnswering && identity?.versionDir === this.#layout.versionDir)
      .sort((one, other) => Number(one.identity?.startedAt) - Number(other.identity?.startedAt))[0];
  }

  #adopt(keeper: KeeperLink): void {
    const { pid, versionDir, isAnswering } = keeper;
    this.#log.info({ pid, versionDir, isAnswering }, "connected to a keeper");
    this.all = [...this.all, keeper];
    for (const listener of this.#adoptListeners) listener(keeper).catch(() => {});
    keeper.onRecovered = () => void this.#announceChange();
    void keeper.caller.closed.then(() => {
      this.all = this.all.filter((other) => other !== keeper);
      if (this.#isQuitting) return;
      void this.#announceChange();
      if (keeper !== this.current) return;
      this.current = undefined;
      this.#replaceCurrent();
    });
  }

  #replaceCurrent(): void {
    this.forNewWork().catch((error: unknown) => {
      this.#log.error(error, "no keeper");
      if (!this.#isQuitting) setTimeout(() => this.#replaceCurrent(), RETRY_MS).unref();
    });
  }

  /** A listener's failure is only logged. On a full disk the server must still come up, so the user can make room. */
  async #announceChange(): Promise<void> {
    for (const listener of this.#changeListeners) {
      await listener().catch((error: unknown) =>
        this.#log.error(error, "could not reconcile records with the keepers"),
      );
    }
  }

  async #retireOthers(): Promise<void> {
    clearTimeout(this.#retiring);
    const others = this.all.filter((keeper) => keeper !== this.current);
    if (others.length === 0 || !this.current || this.#isQuitting) return;
    // Skip the next round if a keeper is being chosen for new work, because an empty one may be the one that is chosen.
    this.#retiring = setTimeout(() => void (this.#choosing ?? this.#retireOthers()), RETIRE_INTERVAL_MS).unref();
    await Promise.all(others.filter(({ isInUse }) => !isInUse).map(quitIfEmpty));
  }
}

async function quitIfEmpty(keeper: KeeperLink): Promise<void> {
  const reply = await keeper.call("quit", { endWork: false }).catch(() => undefined);
  if (reply?.quitting) await keeper.caller.closed;
}
