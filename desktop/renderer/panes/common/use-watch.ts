import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { MAX_WATCHED_PATHS } from "#protocol/contract/file-limits.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { useAttachment } from "../../bridge/use-attachment.ts";
import type { WorkspaceRef } from "../../workbench/extension.ts";

/**
 * Calls `onChanged` when one of the paths changes, and also when the host starts watching it, since it may have changed
 * before that. If the host has to poll, so that changes arrive late, returns the reason.
 */
export function useWatch(
  { host, workspaceId: workspace }: WorkspaceRef,
  paths: readonly string[] | undefined,
  onChanged: (path: string) => void,
): string | null {
  const [polling, setPolling] = useState<string | null>(null);
  const wanted = paths?.slice(0, MAX_WATCHED_PATHS) ?? [];
  const latest = useRef({ wanted, onChanged });
  const replace = useRef<() => void>(undefined);
  useLayoutEffect(() => {
    latest.current = { wanted, onChanged };
  });
  useAttachment(
    host,
    "file.watch",
    paths && workspace,
    () => ({ workspace, paths: latest.current.wanted }),
    async (stream) => {
      let sent = latest.current.wanted;
      const awaitingConfirmation = [sent];
      replace.current = () => {
        const before = new Set(sent);
        sent = latest.current.wanted;
        awaitingConfirmation.push(sent.filter((path) => !before.has(path)));
        void stream.send({ type: "paths", paths: sent });
      };
      for await (const event of messagesOf(stream)) {
        if (event.type === "watching") setPolling(event.polling);
        const changed = event.type === "changed" ? event.paths : awaitingConfirmation.shift();
        for (const path of changed ?? []) latest.current.onChanged(path);
      }
    },
  );
  const pathsKey = wanted.join("\0");
  useEffect(() => replace.current?.(), [pathsKey]);
  return polling;
}
