import { create } from "zustand";
import type { GitStatus } from "#protocol/contract/git.ts";
import type { VibexError } from "#protocol/errors.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { useEntity } from "../../bridge/app-state.ts";
import { useAttachment } from "../../bridge/use-attachment.ts";
import { type Place, placeKey } from "../../workbench/extension.ts";

/** By workspace. The round goes up with each report, since a file's content may change while its status does not. */
const useStatuses = create<Readonly<Record<string, { status: GitStatus; round: number }>>>(() => ({}));

export interface WatchedStatus {
  readonly status?: GitStatus;
  readonly round?: number;
  readonly error?: VibexError;
  readonly reload: () => void;
}

/** The last status seen, which is watched while `visible`. A workspace outside any project has none. */
export function useGitStatus(place: Place, visible: boolean): WatchedStatus {
  const workspace = useEntity(place.host, "workspaces", place.workspaceId);
  const { error, reload } = useAttachment(
    place.host,
    "git.watch",
    visible && workspace?.projectId ? `${workspace.id} ${workspace.path} ${workspace.missing}` : undefined,
    () => ({ workspace: place.workspaceId }),
    async (stream) => {
      for await (const status of messagesOf(stream)) setStatus(place, status);
    },
  );
  return { ...useStatuses((statuses) => statuses[placeKey(place)]), error, reload };
}

export function setStatus(place: Place, status: GitStatus): void {
  const key = placeKey(place);
  useStatuses.setState((statuses) => ({ [key]: { status, round: (statuses[key]?.round ?? 0) + 1 } }));
}
