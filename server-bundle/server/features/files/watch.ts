import type { RemoteApi } from "#protocol/contract.ts";
import type { CalleeStream } from "#protocol/wire/api.ts";
import { messagesOf, whenAborted } from "#protocol/wire/stream.ts";
import { PathWatcher } from "./path-watcher.ts";

export async function watchPaths(
  root: string,
  paths: string[],
  stream: CalleeStream<RemoteApi, "file.watch">,
): Promise<void> {
  using watcher = new PathWatcher(root, (event) => stream.send(event));
  await watcher.watch(paths);
  for await (const message of messagesOf(stream)) await watcher.watch(message.paths);
  await whenAborted(stream.signal);
}
