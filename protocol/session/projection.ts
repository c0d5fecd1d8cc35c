import type { CollectionName, Entities, RemoteApi, RemoteEvents } from "../contract.ts";
import type { OutputOf } from "../wire/api.ts";
import type { EventFrame } from "../wire/frames.ts";

/** A client's copy of the server's collections. It can always be thrown away and fetched again. */
export type Projection = OutputOf<RemoteApi, "state.get">;

const NONE: readonly never[] = [];

export function entitiesOf<Name extends CollectionName>(
  projection: Projection | undefined,
  collection: Name,
): readonly Entities[Name][] {
  const entities: readonly unknown[] = projection?.collections[collection] ?? NONE;
  return entities as readonly Entities[Name][];
}

/** Returns a new projection with the event applied, or `resync_required` if events were missed. */
export function applyEvent(projection: Projection, event: EventFrame): Projection | "resync_required" {
  if (event.generation !== projection.generation || event.sequence > projection.sequence + 1) return "resync_required";
  if (event.sequence <= projection.sequence) return projection;
  const collections = { ...projection.collections };
  if (event.name === "entity.changed") {
    const { collection, entity } = event.payload as RemoteEvents["entity.changed"];
    const entities = collections[collection] ?? [];
    const index = entities.findIndex(({ id }) => id === entity.id);
    collections[collection] = index < 0 ? [...entities, entity] : entities.with(index, entity);
  } else if (event.name === "entity.removed") {
    const { collection, id } = event.payload as RemoteEvents["entity.removed"];
    collections[collection] = (collections[collection] ?? []).filter((entity) => entity.id !== id);
  }
  return { ...projection, sequence: event.sequence, collections };
}
