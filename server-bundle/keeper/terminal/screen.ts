import { deflateRawSync } from "node:zlib";
import type { TerminalSize, ViewerRequest } from "#protocol/contract/terminals.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { ScreenUpdate } from "../../parser/api.ts";
import type { ParserPool } from "../parsers/parser-pool.ts";
import type { Parser } from "../parsers/parser-process.ts";
import { Backlog } from "./backlog.ts";
import { isSafeToReplay, withoutSequences } from "./plain-output.ts";
import { ScreenContents, sizeOf } from "./screen-contents.ts";

const KIB = 1024;
const MIB = 1024 * KIB;
/** A backlog up to this size can stay as it is. A shell at its prompt therefore never needs a parser. */
const SMALL_BACKLOG_BYTES = 16 * KIB;
/** Output that cannot be skipped is parsed once there is this much, even if nobody is waiting for it. */
const PARSE_AT_BYTES = 128 * KIB;
/** With this much that cannot be skipped, the program has to wait for the parser. */
const FULL_BYTES = 512 * KIB;
const PREVIEW_BYTES_PER_ROW = 400;
/** How long to wait before trying again, after the host could not run a parser. */
const RETRY_MS = 1_000;

export interface ScreenOwner {
  /** Types the answers to the program's queries. */
  reply(text: string): void;
  /** Stops or resumes the program's output. */
  setPaused(isPaused: boolean): void;
  /** A job has ended, so the memory in use has changed. */
  parsed(): void;
  wasReset(): void;
  /** Whether all terminals together hold too much unparsed output. */
  isHostBacklogged(): boolean;
}

/** What a terminal shows. Output waits in a backlog, and goes to a parser when someone needs it or it has piled up. */
export class Screen {
  size: TerminalSize;
  colours: ViewerRequest["colours"];
  readonly contents: ScreenContents;
  readonly backlog = new Backlog();
  readonly #parsers: Pick<ParserPool, "run">;
  readonly #owner: ScreenOwner;
  #isParsing = false;
  #isDraining = false;
  #isDisposed = false;
  #lastJobMs = 0;
  #retry: NodeJS.Timeout | undefined;

  constructor(size: TerminalSize, parsers: Pick<ParserPool, "run">, owner: ScreenOwner) {
    this.size = size;
    this.contents = new ScreenContents(size);
    this.#parsers = parsers;
    this.#owner = owner;
  }

  /** Whether the program must wait until more has been parsed. */
  get isFull(): boolean {
    const { excess, size } = this.backlog;
    return excess >= FULL_BYTES || (size >= PARSE_AT_BYTES && this.#owner.isHostBacklogged());
  }

  /** Takes output that ends between sequences. */
  write(text: string, hasQuery = false): void {
    if (!text || this.#isDisposed) return;
    this.#isDraining = false;
    this.backlog.addOutput(text, hasQuery);
    this.#parseIfNeeded();
  }

  resize(size: TerminalSize): void {
    this.size = size;
    const { contents, backlog } = this;
    if (!backlog.first && !contents.saved.picture) contents.saved = { ...contents.saved, size };
    else backlog.add({ kind: "resize", size });
    this.#parseIfNeeded();
  }

  /** Deflated text that paints the terminal as it is at the time of this call. */
  async snapshot(withHistory: boolean): Promise<Uint8Array> {
    // Without the history, replayed lines could scroll into a viewer's scrollback that already has them.
    const replay = withHistory ? this.#replayableBacklog() : undefined;
    if (replay !== undefined) return this.contents.snapshot(true, replay);
    // If no parser can run, show the last known screen and the latest text, so that the terminal stays usable.
    const latest = this.backlog.tail(SMALL_BACKLOG_BYTES);
    return this.#afterBacklog(() => this.contents.snapshot(withHistory)).catch(() =>
      this.contents.snapshot(withHistory, withoutSequences(latest)),
    );
  }

  /**
   * An approximate screen for the middle of a flood, usually made without a parser. The viewer needs a snapshot before
   * any further output.
   */
  async preview(): Promise<Uint8Array> {
    const { rows } = this.size;
    // The first line may be cut short.
    const lines = this.backlog
      .tail(rows * PREVIEW_BYTES_PER_ROW)
      .split("\n")
      .slice(1);
    const text = lines.slice(-rows).join("\n");
    if (lines.length < rows || !isSafeToReplay(text)) return this.snapshot(false);
    return deflateRawSync(`\x1b[m\x1b[H\x1b[J\x1b[?7l${text}\x1b[?7h`, { level: 1 });
  }

  /** The screen and some history as plain text. */
  text(history: number): Promise<string> {
    return this.#afterBacklog(() => this.contents.text(history));
  }

  /** For a terminal that has gone quiet: parses a large backlog, and gives spare memory back. */
  tidy(): void {
    if (this.backlog.size > SMALL_BACKLOG_BYTES) this.#drain();
    else this.#shrink();
  }

  /** Parses now what would otherwise delay the next viewer. */
  prepareSnapshot(): void {
    if (this.#replayableBacklog() === undefined) this.#drain();
  }

  /** Does nothing in the middle of a job, whose result would undo it. */
  resetToFreeMemory(): void {
    if (!this.#isParsing)
      this.#reset("the host's terminals together used too much memory", "", this.contents.saved.size);
  }

  [Symbol.dispose](): void {
    this.#isDisposed = true;
    clearTimeout(this.#retry);
    for (const waiter of this.backlog.removeWaiters()) waiter.settle();
    this.backlog.clear();
    this.contents.scrollback.clear();
    this.#owner.setPaused(false);
  }

  #replayableBacklog(): string | undefined {
    if (this.backlog.hasResize || this.backlog.size > SMALL_BACKLOG_BYTES) return undefined;
    const text = this.backlog.tail(SMALL_BACKLOG_BYTES);
    return isSafeToReplay(text) ? text : undefined;
  }

  /** Reads the contents at the moment when all that is in the backlog now has been parsed, and nothing later. */
  async #afterBacklog<Result>(read: () => Result): Promise<Result> {
    if (!this.backlog.first) return read();
    return new Promise((resolve, reject) => {
      const settle = (failure?: Error): void => (failure ? reject(failure) : resolve(Promise.try(read)));
      this.backlog.add({ kind: "waiter", settle });
      clearTimeout(this.#retry);
      this.#retry = undefined;
      this.#parseIfNeeded();
    });
  }

  #drain(): void {
    this.#isDraining = true;
    this.#parseIfNeeded();
  }

  #shrink(): void {
    this.backlog.shrink();
    this.contents.scrollback.shrink();
  }

  #parseIfNeeded(): void {
    if (!this.#isParsing && !this.#isDisposed) this.#advance();
    this.#owner.setPaused(this.isFull);
  }

  #advance(): void {
    const { backlog } = this;
    for (let { first } = backlog; first?.kind === "waiter"; { first } = backlog) {
      backlog.removeFirst();
      first.settle();
    }
    const maySkip = backlog.isAllPlain && this.contents.saved.scrollsPlainly;
    if (maySkip) backlog.skipScrolledOutLines(this.size.rows);
    if (this.#isDraining && !backlog.first) {
      this.#isDraining = false;
      this.#shrink();
    }
    if (this.#retry) return this.#resetIfFull();
    const hasPiledUp = (maySkip && !this.isFull ? backlog.excess : backlog.size) >= PARSE_AT_BYTES;
    if (hasPiledUp || backlog.isAwaited || this.#isDraining) void this.#parseNext();
  }

  async #parseNext(): Promise<void> {
    this.#isParsing = true;
    const { first } = this.backlog;
    try {
      await (first?.kind === "resize" ? this.#parseResize(first.size) : this.#parseOutput());
    } catch (error) {
      for (const waiter of this.backlog.removeWaiters()) waiter.settle(VibexError.from(error));
      this.#retry = setTimeout(() => {
        this.#retry = undefined;
        this.#parseIfNeeded();
      }, RETRY_MS);
    }
    this.#isParsing = false;
    if (this.#owner.isHostBacklogged()) this.#shrink();
    this.#owner.parsed();
    this.#parseIfNeeded();
  }

  async #parseOutput(): Promise<void> {
    const { text, hasQuery } = this.backlog.nextOutput();
    const result = await this.#runJob(text, this.contents.saved.size, (parser) =>
      parser.call("screen.write", { screen: this.contents.saved, output: text, colours: this.colours }),
    );
    this.backlog.removeOutput(result?.parsedBytes ?? Buffer.byteLength(text));
    // Reply only if the filter found a query. One that it did not recognise was passed on to the viewers, which have
    // already answered it.
    if (result?.replies && hasQuery) this.#owner.reply(result.replies);
  }

  async #parseResize(size: TerminalSize): Promise<void> {
    await this.#runJob("", size, (parser) => parser.call("screen.resize", { screen: this.contents.saved, size }));
    this.backlog.removeFirst();
  }

  /** Applies the job's result, or resets the screen and gives nothing. Throws only if no parser could run. */
  async #runJob<Result extends ScreenUpdate>(
    output: string,
    size: TerminalSize,
    call: (parser: Parser) => Promise<Result>,
  ): Promise<Result | undefined> {
    const cells = Math.max(cellsOf(size), cellsOf(this.contents.saved.size));
    let startedAt = performance.now();
    try {
      const result = await this.#parsers.run({
        budget: { cpuMs: 1000 + cells / 100, memoryBytes: 160 * MIB },
        isAwaited: () => this.backlog.isAwaited,
        expectedMs: this.#lastJobMs,
        run(parser) {
          startedAt = performance.now();
          return call(parser);
        },
      });
      // The limit allows for two true colours in every cell.
      if (sizeOf(result.screen) > 256 * KIB + 48 * cells) throw new VibexError("over_budget");
      if (!this.#isDisposed) this.contents.apply(result);
      return result;
    } catch (error) {
      if (hasCode(error, "host_limit")) throw error;
      if (!this.#isDisposed) this.#reset("drawing its output took too much time or memory", output, size);
      return undefined;
    } finally {
      this.#lastJobMs = performance.now() - startedAt;
    }
  }

  /** `lostOutput` is what could not be drawn. Only its last text is shown. */
  #reset(reason: string, lostOutput: string, size: TerminalSize): void {
    this.contents.reset(size, reason, lostOutput.slice(-SMALL_BACKLOG_BYTES));
    this.#owner.wasReset();
  }

  /** A program must not wait for a parser that cannot be started. */
  #resetIfFull(): void {
    if (!this.isFull) return;
    const latest = this.backlog.tail(SMALL_BACKLOG_BYTES);
    this.backlog.clear();
    this.#reset("the host is out of memory or processes", latest, this.size);
  }
}

function cellsOf({ cols, rows }: TerminalSize): number {
  return cols * rows;
}
