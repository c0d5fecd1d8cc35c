import { create } from "zustand";
import type { GitStatus } from "#protocol/contract/git.ts";
import type { VibexError } from "#protocol/errors.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { useEntity } from "../../bridge/app-state.ts";
import { useAttachment } from "../../bridge/use-attachment.ts";
import { type WorkspaceRef, workspaceKey } from "../../workbench/extension.ts";

/** By workspace. The round goes up with each report, since a file's content may change while its status does not. */
const useStatuses = create<Readonly<Record<string, { status: GitStatus; round: number }>>>(() => ({}));

export interface WatchedStatus {
  readonly status?: GitStatus;
  readonly round?: number;
  readonly error?: VibexError;
  readonly reload: () => void;
}

/** The last status seen, which is watched while `visible`. A workspace outside any project has none. */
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
  useStatuses.setState((statuses) => ({ [key]: { status, round: (statuses[key]?.round ?? 0) + 1 } }));
}
