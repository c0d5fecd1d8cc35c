import type { WorkspaceRef } from "../../workbench/extension.ts";
import { type OpenOptions, openTab } from "../../workbench/tabs.ts";

export interface Position {
  /** Counted from 1. */
  readonly line: number;
  /** Counted from 0. */
  readonly column?: number;
  /** How many characters to select. */
  readonly length?: number;
}

export function openFile(
  workspaceRef: WorkspaceRef,
  path: string,
  options: OpenOptions & { at?: Position } = {},
): void {
  // The timestamp changes the tab's params, so that jumping to the same position twice works.
  const params = options.at && { ...options.at, time: Date.now() };
  openTab(workspaceRef, { kind: "file", key: path, params }, options);
}
