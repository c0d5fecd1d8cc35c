import type { WorkspaceRef } from "../../workbench/extension.ts";
import { type OpenOptions, openTab } from "../../workbench/tabs.ts";

export interface Position {
  /** From 1. */
  readonly line: number;
  /** From 0. */
  readonly column?: number;
  /** Of the text to select. */
  readonly length?: number;
}

export function openFile(
  workspaceRef: WorkspaceRef,
  path: string,
  options: OpenOptions & { at?: Position } = {},
): void {
  // The time makes a second jump to the same position a new one.
  const params = options.at && { ...options.at, time: Date.now() };
  openTab(workspaceRef, { kind: "file", key: path, params }, options);
}
