import { useState } from "react";
import type { ListeningPort } from "#protocol/contract/transfer.ts";
import { messagesOf } from "#protocol/wire/stream.ts";
import { type Loaded, useAttachment } from "../../bridge/hooks.ts";

export function useListeningPorts(host: string, visible: boolean): Loaded<readonly ListeningPort[]> {
  const [data, setData] = useState<readonly ListeningPort[]>();
  const watch = useAttachment(
    host,
    "port.watch",
    visible ? "" : undefined,
    () => ({}),
    async (stream) => {
      for await (const { ports } of messagesOf(stream)) setData(ports);
    },
  );
  return { ...watch, data };
}
