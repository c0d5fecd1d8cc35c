import { useEffect } from "react";
import { create } from "zustand";
import { store, stored } from "../../bridge/storage.ts";
import { reportError } from "../../ui/toast.tsx";
import { type WorkspaceRef, workspaceKey } from "../../workbench/extension.ts";

/** The least between two writes of one draft. A large one rests longer, so that typing in it stays smooth. */
const PAUSE_MS = 150;

/** Every draft that has been asked for. Null where there is none. */
const useDrafts = create<Readonly<Record<string, unknown>>>(() => ({}));
const unwritten = new Set<string>();
const writing = new Set<string>();

addEventListener("pagehide", () => {
  for (const key of unwritten) void write(key);
});

export function draftKey(workspaceRef: WorkspaceRef, kind: string, name = ""): string {
  return `draft\n${workspaceKey(workspaceRef)}\n${kind}\n${name}`;
}

/**
 * What was typed and has not reached the host, kept on this computer. Null for none. It is undefined until
 * known, and must not be typed over meanwhile.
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
  if (!writing.has(key)) void keepWriting(key);
}

async function keepWriting(key: string): Promise<void> {
  writing.add(key);
  while (unwritten.delete(key)) {
    const start = performance.now();
    await write(key);
    const pause = Math.max(PAUSE_MS, 3 * (performance.now() - start));
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  writing.delete(key);
}

function write(key: string): Promise<void> {
  return store(key, currentDraft(key) ?? undefined).catch(reportError);
}
