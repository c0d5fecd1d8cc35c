import type { OutputLog } from "./output-log.ts";
import type { Screen } from "./screen.ts";

/** A log, a scrollback or a screen this small is left alone. */
const SMALL_BYTES = 32 * 1024;

interface Member {
  readonly log: OutputLog;
  readonly screen: Screen;
}

interface Use {
  bytes(terminal: Member): number;
  reduce(terminal: Member): void;
}

/** The uses of memory, in the order in which they are reduced. Logs go first, as a snapshot can replace them. */
const USES: readonly Use[] = [
  { bytes: ({ log }) => log.memoryBytes, reduce: ({ log }) => log.dropOlderHalf() },
  {
    bytes: ({ screen }) => screen.contents.scrollback.memoryBytes,
    reduce({
      screen: {
        contents: { scrollback },
      },
    }) {
      const before = scrollback.memoryBytes;
      scrollback.shrink();
      if (scrollback.memoryBytes === before) scrollback.dropOlderHalf();
    },
  },
  {
    bytes: ({ screen }) => screen.contents.savedBytes,
    reduce: ({ screen }) => screen.resetToFreeMemory(),
  },
];

/** Bounds what all terminals hold together. The largest holder always gives up memory first. */
export class MemoryBudget {
  readonly terminals = new Set<Member>();
  /** While this is set, programs with much unparsed output wait for the parser. */
  isBacklogged = false;
  readonly #limit: number;
  #uncheckedBytes = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  noteOutput(bytes: number): void {
    this.#uncheckedBytes += bytes;
    if (this.#uncheckedBytes > this.#limit / 128) this.enforce();
  }

  enforce(): void {
    this.#uncheckedBytes = 0;
    const terminals = [...this.terminals];
    const sum = (bytes: Use["bytes"]): number => terminals.reduce((total, terminal) => total + bytes(terminal), 0);
    this.isBacklogged = sum(({ screen }) => screen.backlog.memoryBytes) > this.#limit / 2;
    let excess = USES.reduce((total, use) => total + sum(use.bytes), -this.#limit);
    for (const use of USES) {
      while (excess > 0) {
        const largest = terminals.reduce((one, other) => (use.bytes(other) > use.bytes(one) ? other : one));
        const before = use.bytes(largest);
        if (before <= SMALL_BYTES) break;
        use.reduce(largest);
        if (use.bytes(largest) >= before) break;
        excess -= before - use.bytes(largest);
      }
    }
  }
}
