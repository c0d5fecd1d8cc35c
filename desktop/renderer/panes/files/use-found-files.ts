import { useRef, useState } from "react";
import type { VibexError } from "#protocol/errors.ts";
import { useEpoch } from "../../bridge/app-state.ts";
import { useLoaded } from "../../bridge/hooks.ts";
import { call } from "../../bridge/remote.ts";
import type { Place } from "../../workbench/extension.ts";

const MAX_QUERY_LENGTH = 256;

interface Found {
  readonly paths: readonly string[];
  readonly truncated: boolean;
}

/** Files whose paths fit the query. The last ones stay while the next are looked for, and are then not `current`. */
export function useFoundFiles(
  { host, workspaceId: workspace }: Place,
  query: string | undefined,
  limit: number,
): { found?: Found; current: boolean; error?: VibexError } {
  const isFresh = useRef(false);
  const [last, setLast] = useState<Found>();
  const { data, error } = useLoaded(query, useEpoch(host), async (signal) => {
    const input = { workspace, query: query?.slice(0, MAX_QUERY_LENGTH) ?? "", limit, fresh: !isFresh.current };
    const { files, truncated } = await call(host, "file.find", input, { signal });
    isFresh.current = true;
    return { paths: files.map(({ path }) => path), truncated };
  });
  if (data && data !== last) setLast(data);
  return { found: error || query === undefined ? undefined : (data ?? last), current: data !== undefined, error };
}
