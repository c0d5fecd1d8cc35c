import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { makeBundle } from "../install/bundles.ts";
import { runtimeOf } from "../support/runtime.ts";
import type { SshWorld } from "../support/world.ts";
import { Workload } from "./workload.ts";

/** Faults of the link, and how many of each are in a deck. Finding a stranded link takes a heartbeat's 12 s. */
export const LINK_FAULTS = { cut: 30, cutMidway: 20, stall: 14, outage: 10, strand: 1 };
export const ALL_FAULTS = { ...LINK_FAULTS, kill: 20, upgrade: 4, cutUpgrade: 1 };
type Fault = keyof typeof ALL_FAULTS;

const KILL_SERVER = `pid=$(cat .local/share/vibex-remote/machines/*/run/server.pid) &&
  [ "$(cat /proc/$pid/comm)" = vibex-server ] && kill -KILL "$pid"`;

/** Breaks the link and the server under a workload. The seed decides the faults and their order, not their timing. */
export class FaultRun implements AsyncDisposable {
  readonly workload: Workload;
  /** How many of each have struck. */
  readonly struck: Partial<Record<Fault, number>> = {};
  readonly #world: SshWorld;
  readonly #bundles: string[];
  readonly #seed: number;
  #draws = 0;
  #upgrades = 0;

  static async start(world: SshWorld, seed: number): Promise<FaultRun> {
    const bundles = [await makeBundle(world.client.home, "90.0.1"), await makeBundle(world.client.home, "90.0.2")];
    await world.client.output(["connect", world.alias]);
    return new FaultRun(world, await Workload.start(runtimeOf(world), world.account), bundles, seed);
  }

  private constructor(world: SshWorld, workload: Workload, bundles: string[], seed: number) {
    this.#world = world;
    this.workload = workload;
    this.#bundles = bundles;
    this.#seed = seed;
  }

  /** Deals this many faults from shuffled decks, and then checks that nothing was lost or doubled. */
  async deal(count: number, weights: Partial<Record<Fault, number>>): Promise<void> {
    const cards = Object.entries(weights).flatMap(([fault, weight]) => Array<Fault>(weight).fill(fault as Fault));
    const deck: Fault[] = [];
    this.workload.resume();
    await this.workload.progress();
    for (let dealt = 1; dealt <= count; dealt++) {
      if (deck.length === 0) deck.push(...cards);
      const [fault] = deck.splice(this.#below(deck.length), 1);
      try {
        await this.#strike(fault);
        this.struck[fault] = (this.struck[fault] ?? 0) + 1;
        // A quarter of the faults land in the recovery from the one before.
        if (this.#below(4) > 0 || dealt === count) await this.workload.progress();
        await sleep(this.#below(150));
      } catch (cause) {
        throw new Error(`Seed ${this.#seed}: at the fault "${fault}", after ${JSON.stringify(this.struck)}.`, {
          cause,
        });
      }
    }
    await this.workload.pauseAndVerify();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.workload[Symbol.asyncDispose]();
  }

  async #strike(fault: Fault): Promise<void> {
    const { host, account, client, alias } = this.#world;
    const { proxy } = host;
    if (fault === "cut") proxy.cut();
    else if (fault === "cutMidway") await this.#cutMidway(4_000);
    else if (fault === "stall" || fault === "outage" || fault === "strand") {
      proxy[fault === "outage" ? "refuse" : fault]();
      await (fault === "strand" ? this.workload.progress() : sleep(50 + this.#below(400)));
      proxy.restore();
    } else if (fault === "kill") {
      if ((await account.tryExec(KILL_SERVER)).exitCode === 0) return;
      // The last one has no successor yet.
      await this.workload.progress();
      await account.exec(KILL_SERVER);
    } else {
      const upgrade = ["upgrade", alias, "--force", "--bundle", this.#bundles[this.#upgrades++ % 2]];
      if (fault === "cutUpgrade") await Promise.all([client.run(upgrade), this.#cutMidway(60_000)]);
      await this.workload.progress();
      await client.output(upgrade);
    }
  }

  /** Cuts in the middle of traffic: between a request and its reply, or within a login. */
  async #cutMidway(withinBytes: number): Promise<void> {
    const direction = this.#below(2) ? "up" : "down";
    const cut = this.#world.host.proxy.cutAfter(1 + this.#below(withinBytes), direction);
    await this.workload.during("the cut", cut);
  }

  #below(limit: number): number {
    return hash("sha256", `${this.#seed} ${this.#draws++}`, "buffer").readUInt32BE() % limit;
  }
}
