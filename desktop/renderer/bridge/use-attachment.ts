import type { RemoteApi } from "#protocol/contract.ts";
import { hasCode } from "#protocol/errors.ts";
import type { AttachInputOf, CallerStream } from "#protocol/wire/api.ts";
import { useEpoch } from "./app-state.ts";
import { attach, type RemoteAttachment } from "./remote.ts";
import { type Task, useTask } from "./use-task.ts";

/**
 * Keeps a stream open while the view is mounted and the host is ready. The stream is reopened for each new `key` and
 * after each reconnect, calling `input` again each time. While `key` is undefined, it stays closed.
 */
export function useAttachment<Name extends RemoteAttachment>(
  host: string,
  name: Name,
  key: string | undefined,
  input: () => AttachInputOf<RemoteApi, Name>,
  consume: (stream: CallerStream<RemoteApi, Name>) => Promise<void>,
): Task {
  const taskKey = key === undefined ? undefined : JSON.stringify([host, name, key]);
  return useTask(taskKey, useEpoch(host), async (signal) => {
    const stream = attach(host, name, input());
    signal.addEventListener("abort", () => stream.close());
    try {
      await consume(stream);
    } catch (error) {
      if (!hasCode(error, "connection_lost")) throw error;
    } finally {
      stream.close();
    }
  });
}
