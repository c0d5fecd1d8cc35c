import { create } from "zustand";
import type { AppUpdate, HostView, Question } from "#desktop/bridge/views.ts";
import type { CollectionName, Entities } from "#protocol/contract.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { bridge } from "./connection.ts";

type Collections = Readonly<Record<string, readonly { readonly id: string }[]>>;

export interface AppState {
  readonly hosts: readonly HostView[];
  readonly questions: readonly Question[];
  /** Keyed by host id. A host is added when it first becomes ready, and stays while its link is down. */
  readonly collections: ReadonlyMap<string, Collections>;
}

const NONE: readonly never[] = [];

export const useAppState = create<AppState>(() => ({ hosts: [], questions: [], collections: new Map() }));

/** Mirrors the host process's state from now on. Resolves with the first update. */
export function watchAppState(): Promise<void> {
  const first = Promise.withResolvers<void>();
  const follow = async () => {
    for await (const update of messagesOf(bridge().attach("app.watch", {}))) {
      useAppState.setState((state) => applyUpdate(state, update));
      first.resolve();
    }
  };
  follow().catch(first.reject);
  return first.promise;
}

export function useHost(host: string): HostView | undefined {
  return useAppState((state) => state.hosts.find(({ id }) => id === host));
}

export function useOnline(host: string): boolean {
  return useEpoch(host) !== undefined;
}

/** Identifies the host's current connection: a new number after each reconnect, and undefined while it is not ready. */
export function useEpoch(host: string): number | undefined {
  return useAppState((state) => state.hosts.find(({ id, phase }) => id === host && phase === "ready")?.epoch);
}

/** A host's live records. Each stays the same object until it changes, so it is safe as a React dependency. */
export function useCollection<Name extends CollectionName>(host: string, name: Name): readonly Entities[Name][] {
  return useAppState((state) => collectionOf(host, name, state));
}

export function useEntity<Name extends CollectionName>(
  host: string,
  name: Name,
  id: string | null | undefined,
): Entities[Name] | undefined {
  return useAppState((state) => collectionOf(host, name, state).find((entity) => entity.id === id));
}

export function collectionOf<Name extends CollectionName>(
  host: string,
  name: Name,
  state = useAppState.getState(),
): readonly Entities[Name][] {
  const entities: readonly unknown[] = state.collections.get(host)?.[name] ?? NONE;
  return entities as readonly Entities[Name][];
}

function applyUpdate(state: AppState, update: AppUpdate): AppState {
  const listed = new Set(update.hosts.map(({ id }) => id));
  const collections = new Map([...state.collections].filter(([host]) => listed.has(host)));
  for (const [host, patches] of Object.entries(update.collections)) {
    const next = { ...collections.get(host) };
    for (const [name, patch] of Object.entries(patches)) {
      const before = new Map(next[name]?.map((entity) => [entity.id, entity]));
      next[name] = patch.flatMap((entry) => (typeof entry === "string" ? (before.get(entry) ?? []) : entry));
    }
    collections.set(host, next);
  }
  // Reuse the objects of unchanged hosts, so that their views do not render again.
  const unchanged = new Map(state.hosts.map((host) => [JSON.stringify(host), host]));
  const hosts = update.hosts.map((host) => unchanged.get(JSON.stringify(host)) ?? host);
  return { hosts, questions: update.questions, collections };
}
