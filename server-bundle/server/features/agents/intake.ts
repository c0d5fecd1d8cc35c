import { setTimeout as sleep, setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { TimelineEvent } from "#protocol/agents/items.ts";
import { WakeUp } from "#protocol/async/wake-up.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { INITIAL_CREDIT_BYTES } from "#protocol/limits.ts";
import type { Caller } from "#protocol/wire/caller.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import type { Batch } from "../../../keeper-api/agents.ts";
import type { KeeperApi } from "../../../keeper-api/api.ts";
import type { Foundation } from "../../core/foundation.ts";
import { type AgentRecords, hasProcess } from "./records.ts";
import type { Timelines } from "./timelines.ts";

const RETRY_MS = 1_000;
const POLICY = { id: null, name: "workspace policy" };

type Keeper = Caller<KeeperApi>;

export interface Stores extends Pick<Foundation, "audit" | "log"> {
  readonly records: AgentRecords;
  readonly timelines: Timelines;
}

/** Stores the events of one run of one agent. Each batch from the keeper is acknowledged only after it is committed. */
export class Intake {
  readonly generation: number;
  isOver = false;
  readonly #id: string;
  readonly #stores: Stores;
  readonly #progress = new WakeUp();
  #committed = 0;
  #failure: VibexError | undefined;

  constructor(stores: Stores, keeper: Keeper, { id, generation }: { id: string; generation: number }) {
    this.#stores = stores;
    this.#id = id;
    this.generation = generation;
    void this.#run(keeper).finally(() => {
      this.isOver = true;
      this.#progress.notify();
    });
  }

  /** Waits until this batch is committed, or until no more will be. */
  async reached(number: number): Promise<void> {
    while (this.#committed < number && !this.isOver) {
      await this.#progress.next();
      if (this.#failure) throw this.#failure;
    }
  }

  /**
   * Retries after a failure such as a full disk. Meanwhile the keeper keeps the batches, and pauses the agent once it
   * has too many.
   */
  async #run(keeper: Keeper): Promise<void> {
    do {
      try {
        return await this.#takeBatches(keeper);
      } catch (error) {
        // The next reconciliation attaches again, or finds that the agent is gone.
        if (keeper.wire.reason || hasCode(error, "agent_exited")) return;
        if (!this.#failure) this.#stores.log.error(error, "could not record an agent's events");
        this.#failure = VibexError.from(error);
        this.#progress.notify();
      }
      await sleep(RETRY_MS);
    } while (this.#isRunning());
  }

  /** Checks the generation too, since the session may have been resumed meanwhile. */
  #isRunning(): boolean {
    const record = this.#stores.records.get(this.#id);
    return record?.generation === this.generation && hasProcess(record);
  }

  async #takeBatches(keeper: Keeper): Promise<void> {
    using stream = keeper.attach("agent.events", { id: this.#id }, { window: INITIAL_CREDIT_BYTES });
    for await (const batch of messagesOf(stream)) {
      this.#commit(batch);
      this.#committed = batch.number;
      this.#failure = undefined;
      this.#progress.notify();
      void stream.send({ committed: batch.number });
      await yieldToEventLoop();
    }
  }

  /** The last server may have died between a commit and its acknowledgement, so what is stored is skipped. */
  #commit({ number, events, images, status }: Batch): void {
    const { records, timelines } = this.#stores;
    const record = records.get(this.#id);
    if (record?.generation !== this.generation) return;
    const last = timelines.lastSequence(record.id);
    const fresh = events.filter(({ sequence }) => sequence > last);
    const isNewer = status && number > record.statusNumber;
    const next = isNewer
      ? { ...record, statusNumber: number, status: { ...status, title: status.title ?? record.status.title } }
      : record;
    records.save(next, () => {
      timelines.append(record.id, fresh);
      for (const [id, image] of Object.entries(images)) timelines.addImage(record.id, id, image);
      for (const event of fresh) this.#audit(record.name, record.workspaceId, event);
    });
  }

  #audit(agent: string, workspace: string, event: TimelineEvent): void {
    if (!("body" in event) || event.body.kind !== "approval") return;
    const { answer, tool } = event.body;
    if (!answer || answer.outcome === "withdrawn") return;
    const subject = { workspace, agent, name: `${tool.action}#${event.id}`, path: tool.paths[0] };
    this.#stores.audit.record(answer.by ?? POLICY, `agent.${answer.outcome}`, subject);
  }
}
