import { create } from "zustand";
import type { GitStatus } from "#protocol/contract/git.ts";
import type { VibexError } from "#protocol/errors.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { useEntity } from "../../bridge/app-state.ts";
import { useAttachment } from "../../bridge/use-attachment.ts";
import { type WorkspaceRef, workspaceKey } from "../../workbench/extension.ts";

/**
 * Keyed by `workspaceKey`. `reportCount` rises with every report, even an identical one, because a file's content can
 * change while its status does not.
 */
const useStatuses = create<Readonly<Record<string, { status: GitStatus; reportCount: number }>>>(() => ({}));

export interface WatchedStatus {
  readonly status?: GitStatus;
  readonly reportCount?: number;
  readonly error?: VibexError;
  readonly reload: () => void;
}

/**
 * Returns the last known Git status, and watches it while `visible` is true. A workspace outside any project has no
 * status.
 */
export function useGitStatus(workspaceRef: WorkspaceRef, visible: boolean): WatchedStatus {
  const workspace = useEntity(workspaceRef.host, "workspaces", workspaceRef.workspaceId);
  const { error, reload } = useAttachment(
    workspaceRef.host,
    "git.watch",
    visible && workspace?.projectId ? `${workspace.id} ${workspace.path} ${workspace.missing}` : undefined,
    () => ({ workspace: workspaceRef.workspaceId }),
    async (stream) => {
      for await (const status of messagesOf(stream)) setStatus(workspaceRef, status);
    },
  );
  return { ...useStatuses((statuses) => statuses[workspaceKey(workspaceRef)]), error, reload };
}

export function setStatus(workspaceRef: WorkspaceRef, status: GitStatus): void {
  const key = workspaceKey(workspaceRef);
  useStatuses.setState((statuses) => ({ [key]: { status, reportCount: (statuses[key]?.reportCount ?? 0) + 1 } }));
}
