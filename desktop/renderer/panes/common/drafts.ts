import { useEffect } from "react";
import { create } from "zustand";
import { store, stored } from "../../bridge/storage.ts";
import { reportError } from "../../ui/toast.tsx";
import { type WorkspaceRef, workspaceKey } from "../../workbench/extension.ts";

/**
 * The minimum time between two writes of one draft. A draft that is slow to write waits longer, so that typing stays
 * smooth.
 */
const MIN_WRITE_INTERVAL_MS = 150;

/** The drafts loaded so far, by key. Null means that the key was looked up and has no draft. */
const useDrafts = create<Readonly<Record<string, unknown>>>(() => ({}));
/** The keys of drafts that have changed since their last write to storage. */
const unwritten = new Set<string>();
const writing = new Set<string>();

addEventListener("pagehide", () => {
  for (const key of unwritten) void write(key);
});

export function draftKey(workspaceRef: WorkspaceRef, kind: string, name = ""): string {
  return `draft\n${workspaceKey(workspaceRef)}\n${kind}\n${name}`;
}

/**
 * Returns input that has not been sent to the host yet and is stored on this computer, or null if there is none.
 * Returns undefined while the draft is loading: do not accept edits then, as they would overwrite it.
 */
export function useDraft<Value>(key: string): Value | null | undefined {
  useEffect(() => void loadDraft(key), [key]);
  return useDrafts((drafts) => drafts[key]) as Value | null | undefined;
}

export function currentDraft<Value>(key: string): Value | null | undefined {
  return useDrafts.getState()[key] as Value | null | undefined;
}

export async function loadDraft<Value>(key: string): Promise<Value | null> {
  if (currentDraft(key) === undefined) {
    const value = await stored(key).catch(reportError);
    if (currentDraft(key) === undefined) useDrafts.setState({ [key]: value ?? null });
  }
  return currentDraft<Value>(key) ?? null;
}

export function setDraft(key: string, value: unknown): void {
  useDrafts.setState({ [key]: value });
  unwritten.add(key);
  if (!writing.has(key)) void writeUntilSaved(key);
}

async function writeUntilSaved(key: string): Promise<void> {
  writing.add(key);
  while (unwritten.delete(key)) {
    const start = performance.now();
    await write(key);
    const pause = Math.max(MIN_WRITE_INTERVAL_MS, 3 * (performance.now() - start));
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  writing.delete(key);
}

function write(key: string): Promise<void> {
  return store(key, currentDraft(key) ?? undefined).catch(reportError);
}
