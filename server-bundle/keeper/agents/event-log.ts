import type { Image, TimelineEvent } from "#protocol/agents/items.ts";
import { WakeUp } from "#protocol/async/wake-up.ts";
import type { CalleeStream } from "#protocol/wire/api.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import type { AgentKeeperApi, AgentStatus, Batch } from "../../keeper-api/agents.ts";

/**
 * The keeper stops reading an agent once this much is unacknowledged. The agent then waits for a server, and no event
 * is lost.
 */
const MAX_UNACKNOWLEDGED_BYTES = 8 * 2 ** 20;
/** Roughly how much the server commits at once. A keystroke waits for at most one such commit. */
const COMMIT_BYTES = 16 * 2 ** 10;
/** In a fast stream, events this close together share a commit. */
const GATHER_MS = 3;

interface Sealed {
  readonly batch: Batch;
  readonly bytes: number;
}

/** One agent's events and statuses, in numbered batches, each held until the server has committed it. */
export class EventLog {
  /** Resolves once the log is finished and all of it is acknowledged. */
  readonly drained: Promise<void>;
  /** The size of everything ever added, including what has been acknowledged. */
  totalBytes = 0;
  readonly #readStatus: () => AgentStatus;
  readonly #sealed: Sealed[] = [];
  readonly #changed = new WakeUp();
  #open = emptyBatch();
  #number = 0;
  #heldBytes = 0;
  #sealedAt = 0;
  #isScheduled = false;
  #isFinished = false;

  constructor(readStatus: () => AgentStatus) {
    this.#readStatus = readStatus;
    this.drained = this.#until(() => this.#isDrained());
  }

  get isFull(): boolean {
    return this.#heldBytes >= MAX_UNACKNOWLEDGED_BYTES && !this.#isFinished;
  }

  add(event: TimelineEvent): void {
    this.#open.events.push(event);
    this.#grow(JSON.stringify(event).length);
  }

  /** Appends text to the last event, if that is an unsent text event of the same item. Returns false otherwise. */
  extend(id: number, text: string): boolean {
    const last = this.#open.events.at(-1);
    if (last?.id !== id || !("text" in last)) return false;
    last.text += text;
    this.#grow(text.length);
    return true;
  }

  addImage(id: string, image: Image): void {
    this.#open.images[id] = image;
    this.#grow(image.data.length);
  }

  statusChanged(): void {
    this.#open.hasStatus = true;
    this.#grow(1);
  }

  /** Closes the open batch, and returns the number of the last one. */
  seal(): number {
    const { events, images, hasStatus, bytes: eventBytes } = this.#open;
    if (eventBytes === 0 || this.#isFinished) return this.#number;
    const status = hasStatus ? this.#readStatus() : undefined;
    const bytes = eventBytes + (status ? JSON.stringify(status).length : 0);
    this.#sealed.push({ batch: { number: ++this.#number, events, images, status }, bytes });
    this.#heldBytes += bytes;
    this.#open = emptyBatch();
    this.#sealedAt = performance.now();
    this.#changed.notify();
    return this.#number;
  }

  finish(): void {
    this.statusChanged();
    this.seal();
    this.#isFinished = true;
  }

  /** To be awaited between two of the agent's messages. */
  waitForRoom(): Promise<void> {
    if (this.#open.bytes >= COMMIT_BYTES) this.seal();
    return this.#until(() => !this.isFull);
  }

  acknowledge(number: number): void {
    const count = this.#sealed.findIndex(({ batch }) => batch.number > number);
    for (const { bytes } of this.#sealed.splice(0, count < 0 ? this.#sealed.length : count)) this.#heldBytes -= bytes;
    this.#changed.notify();
  }

  async serve(stream: CalleeStream<AgentKeeperApi, "agent.events">): Promise<void> {
    const readAcknowledgements = async (): Promise<void> => {
      for await (const { committed } of messagesOf(stream)) this.acknowledge(committed);
    };
    readAcknowledgements().catch(() => {});
    // Always send a status. A server that was restored from a backup has an older one than was last acknowledged.
    if (!this.#sealed.some(({ batch }) => batch.status)) this.statusChanged();
    for (let sent = 0; !stream.signal.aborted && !this.#isDrained(); ) {
      const batch = this.#joinedAfter(sent);
      if (batch) await stream.send(batch);
      else await this.#changed.next(stream.signal);
      sent = batch?.number ?? sent;
    }
  }

  #joinedAfter(number: number): Batch | undefined {
    let index = Math.max(0, number + 1 - (this.#sealed[0]?.batch.number ?? 0));
    let joined: Batch | undefined;
    for (let bytes = 0, next = this.#sealed[index]; next && bytes < COMMIT_BYTES; next = this.#sealed[++index]) {
      const { batch } = next;
      bytes += next.bytes;
      joined = {
        number: batch.number,
        events: (joined?.events ?? []).concat(batch.events),
        images: { ...joined?.images, ...batch.images },
        status: batch.status ?? joined?.status,
      };
    }
    return joined;
  }

  #grow(bytes: number): void {
    this.#open.bytes += bytes;
    this.totalBytes += bytes;
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    const seal = (): void => {
      this.#isScheduled = false;
      this.seal();
    };
    const wait = this.#sealedAt + GATHER_MS - performance.now();
    if (wait > 0) setTimeout(seal, wait);
    else setImmediate(seal);
  }

  #isDrained(): boolean {
    return this.#isFinished && this.#sealed.length === 0;
  }

  async #until(condition: () => boolean): Promise<void> {
    while (!condition()) await this.#changed.next();
  }
}

function emptyBatch(): Pick<Batch, "events" | "images"> & { hasStatus: boolean; bytes: number } {
  return { events: [], images: {}, hasStatus: false, bytes: 0 };
}
