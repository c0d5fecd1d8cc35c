import type { Runtime } from "#client/runtime.ts";
import type { Host } from "../../support/host.ts";
import { runtimeOf } from "../../support/runtime.ts";
import { slowLink } from "../../support/wire.ts";
import { type SshWorld, sshWorld, type WorldOptions } from "../../support/world.ts";

export type LinkName = "loopback" | "slow link";
export const links: LinkName[] = ["loopback", "slow link"];

export interface Row {
  readonly name: string;
  readonly unit: string;
  /** In words, as in "1.25x ssh". */
  readonly target?: string;
  /** The median unless given. */
  readonly percentile?: number;
}

/** Gives one sample or several, in the row's unit. */
type Contender = () => Promise<number | number[]>;

/** Collects the figures of one run. A suite is a file beside main.ts that exports `measure(bench)`. */
export class Bench {
  readonly host: Host;
  filter = "";
  readonly #lines: string[] = [];

  constructor(host: Host) {
    this.host = host;
  }

  /** For skipping a costly set-up whose rows were not asked for. */
  wants(...names: string[]): boolean {
    return names.some((name) => name.toLowerCase().includes(this.filter.toLowerCase()));
  }

  /** A fresh account and client, with the server installed. Loopback goes straight to sshd, and the slow link through the proxy. */
  async world(link: LinkName = "loopback", options: WorldOptions = {}): Promise<SshWorld> {
    const world = await sshWorld({ host: this.host, direct: link === "loopback", ...options });
    await world.client.output(["connect", world.alias]);
    world.host.proxy.shape(link === "slow link" ? slowLink : {});
    return world;
  }

  /** The orchestrator in this process, for what is too quick to time through the CLI. */
  runtime(world: SshWorld): Runtime {
    return runtimeOf(world);
  }

  /** Takes turns between the contenders, ours first, so that a passing load falls on all of them. */
  async compare(row: Row & { runs?: number }, contenders: Record<string, Contender>): Promise<void> {
    if (!this.wants(row.name)) return;
    const samples = Object.fromEntries(Object.keys(contenders).map((name): [string, number[]] => [name, []]));
    for (let run = 0; run < (row.runs ?? 7); run++) {
      for (const [name, take] of Object.entries(contenders)) samples[name].push(...[await take()].flat());
    }
    this.record(row, samples);
  }

  /** Adds a row from samples taken some other way. The first entry is ours. */
  record({ name, unit, target = "", percentile = 50 }: Row, samples: Record<string, number[]>): void {
    const [[, ours], ...peers] = Object.entries(samples);
    const figure = (values: number[]) => quantile(values, percentile);
    const spread = (values: number[]) =>
      values.length > 1 ? ` (${short(quantile(values, 25))}-${short(quantile(values, 75))})` : "";
    const describe = (values: number[]) => `${short(figure(values))} ${unit}${spread(values)}`;
    const cells = [
      name,
      describe(ours),
      peers.map(([peer, values]) => `${peer}: ${describe(values)}`).join("; "),
      peers.map(([, values]) => `${(figure(ours) / figure(values)).toFixed(2)}x`).join("; "),
      target,
    ];
    this.#lines.push(`| ${cells.join(" | ")} |`);
    console.error(this.#lines.at(-1));
  }

  table(): string {
    return ["| Measure | Vibex (quartiles) | Peers | Ratio | Target |", "|---|---|---|---|---|", ...this.#lines].join(
      "\n",
    );
  }
}

/** In milliseconds. */
export async function timed(task: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

function quantile(values: number[], percentile: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = ((values.length - 1) * percentile) / 100;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

function short(value: number): string {
  return String(Number(value.toPrecision(3)));
}
