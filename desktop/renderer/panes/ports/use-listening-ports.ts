import { useState } from "react";
import type { ListeningPort } from "#protocol/contract/transfer.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { useAttachment } from "../../bridge/use-attachment.ts";
import { type Task } from "../../bridge/use-task.ts";

export function useListeningPorts(host: string, visible: boolean): Task & { readonly data?: readonly ListeningPort[] } {
  const [data, setData] = useState<readonly ListeningPort[]>();
  const watch = useAttachment(
    host,
    "port.watch",
    // Any fixed key keeps the stream open, and undefined closes it.
    visible ? "" : undefined,
    () => ({}),
    async (stream) => {
      for await (const { ports } of messagesOf(stream)) setData(ports);
    },
  );
  return { ...watch, data };
}
