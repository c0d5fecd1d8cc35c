import { hasCode } from "#protocol/errors.ts";
import type { KeeperLink } from "./keeper-link.ts";

interface Held {
  readonly id: string;
  readonly generation: number;
}

/** Which keeper holds each terminal, or each agent. */
export class Holders<Item extends Held> {
  readonly #list: (keeper: KeeperLink) => Promise<Item[]>;
  readonly #keepers: () => readonly KeeperLink[];
  readonly #entries = new Map<string, { readonly keeper: KeeperLink; readonly generation: number }>();
  readonly #listed = new WeakSet<KeeperLink>();

  constructor(keepers: () => readonly KeeperLink[], list: (keeper: KeeperLink) => Promise<Item[]>) {
    this.#keepers = keepers;
    this.#list = list;
  }

  /** Asks every keeper what it holds. `take` is called for each item as soon as that keeper's list arrives. */
  async refresh(take?: (item: Item, keeper: KeeperLink) => void): Promise<void> {
    for (const [id, { keeper }] of this.#entries) if (keeper.isGone) this.#entries.delete(id);
    await Promise.all(this.#keepers().map((keeper) => this.#refreshOne(keeper, take)));
  }

  /** Where two keepers hold one id, the later generation counts. */
  note({ id, generation }: Held, keeper: KeeperLink): void {
    const known = this.#entries.get(id);
    const isSame = known?.keeper === keeper && known.generation === generation;
    if (isSame || (known && !known.keeper.isGone && known.generation > generation)) return;
    this.#entries.set(id, { keeper, generation });
  }

  /**
   * `wasRunning` is what the server's records say. If no keeper has listed running work, it is assumed to be on a
   * keeper that has not answered yet.
   */
  holderOf(id: string, wasRunning: boolean): KeeperLink | undefined {
    const keeper = this.#entries.get(id)?.keeper;
    if (keeper && !keeper.isGone) return keeper;
    return wasRunning ? this.#keepers().find((other) => !other.isGone && !this.#listed.has(other)) : undefined;
  }

  async #refreshOne(keeper: KeeperLink, take?: (item: Item, keeper: KeeperLink) => void): Promise<void> {
    // Only entries from before the request may be removed. Work that is launched meanwhile is missing from the list,
    // yet is not gone.
    const before = [...this.#entries].filter(([, entry]) => entry.keeper === keeper);
    let items: Item[];
    try {
      items = await this.#list(keeper);
    } catch (error) {
      if (keeper.isGone || hasCode(error, "keeper_unresponsive", "keeper_outdated")) return;
      throw error;
    }
    const ids = new Set(items.map(({ id }) => id));
    for (const [id, entry] of before) if (!ids.has(id) && this.#entries.get(id) === entry) this.#entries.delete(id);
    for (const item of items) this.note(item, keeper);
    this.#listed.add(keeper);
    for (const item of items) take?.(item, keeper);
  }
}
