import { writeSync } from "node:fs";
import { hasCode, VibexError } from "#protocol/errors.ts";

/** There is no event for when a full PTY can take input again, so the write is retried on a timer. */
const RETRY_MS = 2;
const MAX_RETRY_MS = 100;
/** The limit on queued input from `terminal.send`, which has no flow control, while the program is not reading. */
const MAX_QUEUED_BYTES = 4 * 1024 * 1024;
/** Answers to queries are dropped while this much input is unread, or this many writes are. */
const MAX_QUEUED_WITH_ANSWERS = { bytes: 256 * 1024, writes: 1000 };
/** Viewers and `send` calls whose input offset is remembered. */
const MAX_SOURCES = 2048;

/**
 * Writes to a PTY, each source's bytes exactly once. node-pty's own `write` goes through the thread pool, queues
 * without bound and spins while the program is not reading.
 */
export class PtyInput {
  isOpen = true;
  readonly #fd: number;
  readonly #queue: { bytes: Uint8Array; done: () => void }[] = [];
  /** In order of last use. */
  readonly #offsets = new Map<string, number>();
  #queuedBytes = 0;

  constructor(fd: number) {
    this.#fd = fd;
  }

  offsetOf(source: string): number {
    return this.#offsets.get(source) ?? 0;
  }

  /** Resolves once the PTY has taken the bytes, or never will. */
  write(source: string, bytes: Uint8Array): Promise<void> {
    const offset = this.offsetOf(source) + bytes.length;
    this.#offsets.delete(source);
    this.#offsets.set(source, offset);
    if (this.#offsets.size > MAX_SOURCES) this.#forgetOne();
    return this.#enqueue(bytes);
  }

  writeOnce(key: string, bytes: Uint8Array): void {
    const source = `once ${key}`;
    if (this.#offsets.has(source)) return;
    if (!this.isOpen) throw new VibexError("terminal_exited");
    if (this.#queuedBytes > MAX_QUEUED_BYTES) {
      throw new VibexError("too_busy", "The terminal's program is not reading its input.", { retryable: false });
    }
    void this.write(source, bytes);
  }

  /** For the emulator's replies to queries, which are dropped if the program never reads them. */
  answer(bytes: Uint8Array): void {
    const { bytes: maxBytes, writes: maxWrites } = MAX_QUEUED_WITH_ANSWERS;
    if (this.#queuedBytes <= maxBytes && this.#queue.length <= maxWrites) void this.#enqueue(bytes);
  }

  close(): void {
    this.isOpen = false;
    for (const { done } of this.#queue.splice(0)) done();
  }

  /**
   * Forgets old `send` calls before viewers, because a viewer may come back after a week and still needs its offset.
   */
  #forgetOne(): void {
    const sources = [...this.#offsets.keys()];
    const oldest = sources.slice(0, MAX_SOURCES / 2).find((source) => source.startsWith("once ")) ?? sources[0];
    if (oldest !== undefined) this.#offsets.delete(oldest);
  }

  #enqueue(bytes: Uint8Array): Promise<void> {
    if (!this.isOpen) return Promise.resolve();
    this.#queuedBytes += bytes.length;
    return new Promise((done) => {
      if (this.#queue.push({ bytes, done }) === 1) this.#flush(RETRY_MS);
    });
  }

  #flush(retryMs: number): void {
    let delay = retryMs;
    for (let [next] = this.#queue; next; [next] = this.#queue) {
      try {
        const written = writeSync(this.#fd, next.bytes);
        next.bytes = next.bytes.subarray(written);
        this.#queuedBytes -= written;
        delay = RETRY_MS;
      } catch (error) {
        if (hasCode(error, "EAGAIN")) setTimeout(() => this.#flush(Math.min(2 * delay, MAX_RETRY_MS)), delay);
        else this.close();
        return;
      }
      if (next.bytes.length === 0) this.#queue.shift()?.done();
    }
  }
}
