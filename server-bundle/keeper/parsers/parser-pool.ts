import { hasCode, VibexError } from "#protocol/errors.ts";
import { type Budget, type Parser, ParserProcess } from "./parser-process.ts";

const MAX_PARSERS = 3;
/** Another parser is started only for a job that someone is waiting for, once every parser has been busy this long. */
const STUCK_MS = 150;
/** A parser that is starting counts as stuck only after this long, since starting another would be no quicker. */
const START_MS = 1_000;
const RECHECK_MS = 50;
/** A parser with nothing to do exits, which gives all of its memory back. */
const IDLE_MS = 10_000;
/** How many times a job is tried, if its parser cannot start or is killed by something else. */
const MAX_ATTEMPTS = 3;

export interface Job<Result> {
  readonly budget: Budget;
  /** Whether a user or a program is waiting for the result. It may change while the job is queued. */
  readonly isAwaited: () => boolean;
  /** How long the previous job of the same terminal took. Jobs that are expected to be quick go first. */
  readonly expectedMs: number;
  /** May be called again if its parser is lost. */
  readonly run: (parser: Parser) => Promise<Result>;
}

interface Slot {
  parser?: ParserProcess;
  busy?: { readonly job: Job<unknown>; stuckAt: number };
  idleTimer?: NodeJS.Timeout;
}

interface Queued {
  readonly job: Job<unknown>;
  readonly start: (slot: Slot) => void;
}

/** Shares parser processes between all terminals and agents. They are started when needed. */
export class ParserPool implements Disposable {
  readonly #command: readonly string[];
  readonly #slots: Slot[] = Array.from({ length: MAX_PARSERS }, () => ({}));
  readonly #queue: Queued[] = [];
  #recheck: NodeJS.Timeout | undefined;
  #preferOldest = false;

  constructor(command: readonly string[]) {
    this.#command = command;
  }

  /** Throws `over_budget` if the job broke its budget, and `host_limit` if no parser could be kept running. */
  async run<Result>(job: Job<Result>): Promise<Result> {
    const slot = await new Promise<Slot>((start) => {
      this.#queue.push({ job, start });
      this.#dispatch();
    });
    try {
      return await this.#runIn(slot, job);
    } finally {
      slot.busy = undefined;
      slot.idleTimer = setTimeout(() => slot.parser?.[Symbol.dispose](), IDLE_MS).unref();
      this.#dispatch();
    }
  }

  [Symbol.dispose](): void {
    for (const { parser } of this.#slots) parser?.[Symbol.dispose]();
  }

  async #runIn<Result>(slot: Slot, job: Job<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      let parser: ParserProcess | undefined;
      try {
        parser = slot.parser?.isUsable ? slot.parser : await ParserProcess.start(this.#command);
        slot.parser = parser;
        if (slot.busy) slot.busy.stuckAt = performance.now() + STUCK_MS;
        return await parser.run(job.budget, job.run);
      } catch (cause) {
        if (parser && !hasCode(cause, "connection_lost")) throw cause;
        if (attempt < MAX_ATTEMPTS) continue;
        throw new VibexError("host_limit", "The host could not run the process that reads programs' output.", {
          cause,
          detail: VibexError.from(cause).message,
        });
      }
    }
  }

  #dispatch(): void {
    clearTimeout(this.#recheck);
    for (let slot = this.#freeSlot(); slot; slot = this.#freeSlot()) {
      const next = this.#takeNext();
      if (!next) break;
      clearTimeout(slot.idleTimer);
      slot.busy = { job: next.job, stuckAt: performance.now() + START_MS };
      next.start(slot);
    }
    if (this.#queue.length > 0) this.#recheck = setTimeout(() => this.#dispatch(), RECHECK_MS);
  }

  #freeSlot(): Slot | undefined {
    const free = this.#slots.filter(({ busy }) => !busy);
    const allAreStuck = this.#slots.every(({ busy }) => !busy || performance.now() > busy.stuckAt);
    return free.find(({ parser }) => parser?.isUsable) ?? (allAreStuck ? free[0] : undefined);
  }

  /**
   * Awaited jobs take turns with the oldest job, so that neither kind can starve the other. Only one job that nobody
   * awaits runs at a time.
   */
  #takeNext(): Queued | undefined {
    const [quickest] = this.#queue
      .filter(({ job }) => job.isAwaited())
      .sort((one, other) => one.job.expectedMs - other.job.expectedMs);
    const runsBackground = this.#slots.some(({ busy }) => busy && !busy.job.isAwaited());
    const oldest = runsBackground ? undefined : this.#queue[0];
    const next = this.#preferOldest ? (oldest ?? quickest) : (quickest ?? oldest);
    if (!next) return undefined;
    this.#preferOldest = next !== oldest;
    this.#queue.splice(this.#queue.indexOf(next), 1);
    return next;
  }
}
