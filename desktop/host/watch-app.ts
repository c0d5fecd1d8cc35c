import { once } from "node:events";
import type { AppUpdate, CollectionPatch } from "#desktop/bridge/views.ts";
import type { Projection } from "#protocol/session/projection.ts";
import type { Stream } from "#protocol/wire/stream.ts";
import type { Desktop } from "./desktop.ts";
import type { Host } from "./host.ts";

/**
 * Sends a window the app's state, and then each change. Changes made while the window is busy are sent as one update.
 */
export async function watchApp(desktop: Desktop, stream: Stream<AppUpdate>): Promise<void> {
  const sent = new WeakMap<Host, Projection>();
  while (!stream.signal.aborted) {
    const changed = once(desktop, "change", { signal: stream.signal }).catch(() => {});
    const hosts = [...desktop.hosts.values()];
    const collections = hosts.flatMap((host) => {
      const { projection } = host;
      const before = sent.get(host);
      if (!projection || projection === before) return [];
      sent.set(host, projection);
      return [[host.view.id, collectionPatches(before, projection)] as const];
    });
    await stream.send({
      hosts: hosts.map(({ view }) => view),
      questions: desktop.questions.open,
      collections: Object.fromEntries(collections),
    });
    await changed;
  }
}

function collectionPatches(before: Projection | undefined, now: Projection): Record<string, CollectionPatch> {
  const changed = Object.entries(now.collections).filter(([name, entities]) => entities !== before?.collections[name]);
  return Object.fromEntries(
    changed.map(([name, entities]) => {
      const alreadySent = new Set(before?.collections[name]);
      return [name, entities.map((entity) => (alreadySent.has(entity) ? entity.id : entity))];
    }),
  );
}
