import type { CollectionName, Entities, RemoteEvents } from "#protocol/contract.ts";
import { MAX_EVENT_BACKLOG_BYTES } from "#protocol/limits.ts";
import type { Wire } from "#protocol/wire/wire.ts";

/** Numbers every change to a mirrored collection, and sends it to every client. */
export class Events {
  readonly generation: number;
  sequence = 0;
  readonly #wires = new Set<Wire>();
  readonly #lagging = new WeakSet<Wire>();

  constructor(generation: number) {
    this.generation = generation;
  }

  /** Call once the change is committed. */
  changed<Name extends CollectionName>(collection: Name, entity: Entities[Name]): void {
    this.#publish("entity.changed", { collection, entity });
  }

  removed(collection: CollectionName, id: string): void {
    this.#publish("entity.removed", { collection, id });
  }

  subscribe(wire: Wire): void {
    this.#wires.add(wire);
    void wire.closed.then(() => this.#wires.delete(wire));
  }

  #publish<Name extends keyof RemoteEvents>(name: Name, payload: RemoteEvents[Name]): void {
    const sequence = ++this.sequence;
    for (const wire of this.#wires) {
      if (this.#lagging.has(wire)) continue;
      if (wire.backlogBytes <= MAX_EVENT_BACKLOG_BYTES) {
        wire.sendJson({ type: "event", generation: this.generation, sequence, name, payload });
        continue;
      }
      this.#lagging.add(wire);
      wire.ping(() => {
        this.#lagging.delete(wire);
        wire.sendJson({ type: "control", op: "resync_required" });
      });
    }
  }
}
