import { relative, sep } from "node:path";
import type { filesArea } from "#protocol/contract/files.ts";
import { onFile } from "#protocol/errors/file-error.ts";
import { readableWorkspace } from "../../core/access/readable-workspace.ts";
import type { CallContext, Feature, ServerContext } from "../../core/context.ts";
import { requirePermission } from "../../core/dispatch.ts";
import { confine } from "./confine.ts";
import { createEntry, deleteEntry, renameEntry } from "./entries.ts";
import { FileIndex } from "./file-index.ts";
import { listFolder } from "./list-folder.ts";
import { sendFile, statFile } from "./read-file.ts";
import { searchFiles } from "./search.ts";
import { readText, writeText } from "./text-file.ts";
import { watchPaths } from "./watch.ts";

export function filesFeature(context: ServerContext): Feature<typeof filesArea> {
  const { layout } = context;
  const index = new FileIndex(layout);

  function rootOf(workspace: string | undefined, call: CallContext): string {
    return readableWorkspace(context, workspace, call).path;
  }

  /**
   * Like `rootOf`, for reading one file. Files under `.git` need full control, as they may hold a remote's password.
   */
  async function rootForReading(
    { workspace, path }: { workspace?: string; path: string },
    call: CallContext,
  ): Promise<string> {
    const root = rootOf(workspace, call);
    if (
      call.device.permission !== "full-control" &&
      relative(root, await confine(root, path))
        .split(sep)
        .includes(".git")
    ) {
      requirePermission(call.device, "full-control", "Reading Git's own files");
    }
    return root;
  }

  /** A handler that works on one path of a workspace. */
  function onPath<Input extends { workspace?: string; path: string }, Output>(
    task: (root: string, input: Input, call: CallContext) => Promise<Output>,
  ): (input: Input, call: CallContext) => Promise<Output> {
    return (input, call) => onFile(input.path, () => task(rootOf(input.workspace, call), input, call));
  }

  async function withIndexReset(root: string, change: Promise<void>): Promise<Record<string, never>> {
    await change.finally(() => index.forget(root));
    return {};
  }

  return {
    collections: {},
    handlers: {
      "file.list": onPath((root, { path }) => listFolder(root, path)),
      "file.stat": onPath((root, { path }) => statFile(root, path)),
      "file.readText": (input, call) =>
        onFile(input.path, async () => readText(await rootForReading(input, call), input.path)),
      "file.writeText": onPath(async (root, input, { isRepeat }) => {
        const revision = await writeText(root, input, isRepeat);
        if (input.revision === null) index.forget(root);
        return { revision };
      }),
      "file.create": onPath((root, { path, kind }) => withIndexReset(root, createEntry(root, path, kind))),
      "file.rename": onPath((root, { path, to }) => withIndexReset(root, renameEntry(root, path, to))),
      "file.delete": onPath((root, { path, recursive }) => withIndexReset(root, deleteEntry(root, path, recursive))),
      "file.find": (input, call) => index.find(rootOf(input.workspace, call), input, call.signal),
      "file.read": (input, stream, call) =>
        onFile(input.path, async () => sendFile(await rootForReading(input, call), input, stream)),
      "file.search": (input, stream, call) => searchFiles(layout, rootOf(input.workspace, call), input, stream),
      "file.watch": (input, stream, call) => watchPaths(rootOf(input.workspace, call), input.paths, stream),
    },
  };
}
