import { VibexError } from "#protocol/errors.ts";

import { type QueryResult, useHostQuery } from "../../bridge/queries.ts";
import { attach } from "../../bridge/remote.ts";
import { formatBytes } from "../../ui/format.ts";
import type { WorkspaceRef } from "../../workbench/extension.ts";
import { toDataUrl } from "../common/data-url.ts";
import { extensionOf } from "../common/paths.ts";

const MAX_IMAGE_BYTES = 30_000_000;
const TYPES = new Map([
  ...["png", "jpeg", "gif", "webp", "avif", "bmp"].map((name) => [name, `image/${name}`] as const),
  ["jpg", "image/jpeg"],
  ["ico", "image/x-icon"],
  ["svg", "image/svg+xml"],
]);

export function imageType(path: string): string | undefined {
  return TYPES.get(extensionOf(path));
}

export function useImage(
  { host, workspaceId }: WorkspaceRef,
  path: string,
): QueryResult<{ address: string; size: number }> {
  const type = imageType(path);
  return useHostQuery(host, type ? ["file.read", workspaceId, path] : undefined, async (signal) => {
    const stream = attach(host, "file.read", { workspace: workspaceId, path });
    signal.addEventListener("abort", () => stream.close());
    const chunks: BlobPart[] = [];
    try {
      for await (const { bytes, message } of stream) {
        if (bytes) chunks.push(bytes.slice());
        else if (message.size > MAX_IMAGE_BYTES) {
          const why = `The image is ${formatBytes(message.size)}, and a preview takes ${formatBytes(MAX_IMAGE_BYTES)}.`;
          throw new VibexError("file_too_large", why, { next: "Fetch it with `vibex cp`." });
        }
      }
    } finally {
      stream.close();
    }
    const blob = new Blob(chunks, { type });
    return { address: await toDataUrl(blob), size: blob.size };
  });
}
