import { useRef } from "react";
import type { VibexError } from "#protocol/errors.ts";

import { useHostQuery } from "../../bridge/queries.ts";
import { call } from "../../bridge/remote.ts";
import type { WorkspaceRef } from "../../workbench/extension.ts";

const MAX_QUERY_LENGTH = 256;

interface Found {
  readonly paths: readonly string[];
  readonly truncated: boolean;
}

/** Finds files whose paths match the query. During a search the previous results stay, and `isCurrent` is false. */
export function useFoundFiles(
  { host, workspaceId: workspace }: WorkspaceRef,
  query: string | undefined,
  limit: number,
): { found?: Found; isCurrent: boolean; error?: VibexError } {
  // The first search makes the host list the files again. Later searches reuse that list.
  const hasSearched = useRef(false);
  const search = async (signal: AbortSignal): Promise<Found> => {
    const input = { workspace, query: query?.slice(0, MAX_QUERY_LENGTH) ?? "", limit, fresh: !hasSearched.current };
    const { files, truncated } = await call(host, "file.find", input, { signal });
    hasSearched.current = true;
    return { paths: files.map(({ path }) => path), truncated };
  };
  const key = query === undefined ? undefined : ["file.find", workspace, query, limit];
  const { data, error, isPrevious } = useHostQuery(host, key, search, { keepPrevious: true });
  return { found: key && data, isCurrent: data !== undefined && !isPrevious, error };
}
