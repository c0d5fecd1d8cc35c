import {
  keepPreviousData,
  notifyManager,
  QueryClient,
  type QueryKey,
  skipToken,
  useQuery,
} from "@tanstack/react-query";
import { useCallback, useEffect, useId } from "react";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import type { InputOf, OutputOf } from "#protocol/wire/api.ts";
import { useEpoch } from "./app-state.ts";
import { call, type RemoteMethod } from "./remote.ts";

export interface QueryOptions {
  /** Loads again at this interval, also while the window is in the background. */
  readonly pollMs?: number;
  /** Loads again whenever this value changes, and keeps the last answer meanwhile. */
  readonly reloadOn?: unknown;
  /** After the key changes, `data` stays the previous key's answer until the new one arrives. */
  readonly keepPrevious?: boolean;
}

export interface QueryResult<Value> {
  /** The last answer. It stays while reloading and while offline, and is dropped when a load fails. */
  readonly data: Value | undefined;
  readonly error: VibexError | undefined;
  readonly isFetching: boolean;
  /** True while `data` belongs to the previous key, which happens only with `keepPrevious`. */
  readonly isPrevious: boolean;
  /** Cancels the request in flight, if any, and loads again. Does nothing while the query may not run. */
  readonly reload: () => void;
}

/** Must not resolve to `undefined`, which TanStack Query treats as a failure. */
type Load<Value> = (signal: AbortSignal) => Promise<Value>;

const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The bridge is local, so it works whatever `navigator.onLine` says.
      networkMode: "always",
      retry: false,
      refetchOnWindowFocus: false,
      refetchIntervalInBackground: true,
      // Drop an answer as soon as its view stops showing it, so that going back to a key waits for a fresh one.
      gcTime: 0,
      // Answers can be megabytes of diff, which is too much to compare deeply on each load.
      structuralSharing: false,
    },
  },
});
// The default scheduler is a timer, which would delay every answer, by up to a second in a background tab.
notifyManager.setScheduler(queueMicrotask);

/** Calls one Remote v2 method as a `useHostQuery`. While `input` is undefined, nothing is requested. */
export function useRemoteQuery<Name extends RemoteMethod>(
  host: string,
  name: Name,
  input: InputOf<RemoteApi, Name> | undefined,
  options?: QueryOptions,
): QueryResult<OutputOf<RemoteApi, Name>> {
  const load = (signal: AbortSignal) => call(host, name, input as InputOf<RemoteApi, Name>, { signal });
  return useHostQuery(host, input === undefined ? undefined : [name, input], load, options);
}

/**
 * Loads data from a host while that host is ready, and again for each new `key` and after each reconnect. While `key`
 * is undefined, nothing is requested.
 */
export function useHostQuery<Value>(
  host: string,
  key: QueryKey | undefined,
  load: Load<Value>,
  options?: QueryOptions,
): QueryResult<Value> {
  return useViewQuery(key && [host, ...key], useEpoch(host), load, options);
}

/** Loads data that needs no connected host, such as local storage. While `key` is undefined, nothing is requested. */
export function useLocalQuery<Value>(
  key: QueryKey | undefined,
  load: Load<Value>,
  options?: QueryOptions,
): QueryResult<Value> {
  return useViewQuery(key, 0, load, options);
}

/** `epoch` identifies the connection that the query needs. It is undefined while that connection is down. */
function useViewQuery<Value>(
  key: QueryKey | undefined,
  epoch: number | undefined,
  load: Load<Value>,
  { pollMs, reloadOn, keepPrevious }: QueryOptions = {},
): QueryResult<Value> {
  // Each view has its own cache entries, so a dialog that opens never acts on an answer that another view got earlier.
  const viewId = useId();
  const queryFn = ({ signal }: { signal: AbortSignal }) =>
    load(signal).catch((error: unknown) => Promise.reject(VibexError.from(error)));
  const query = useQuery<Value, VibexError>(
    {
      queryKey: [viewId, key],
      queryFn: key ? queryFn : skipToken,
      enabled: key !== undefined && epoch !== undefined,
      refetchInterval: pollMs,
      placeholderData: keepPrevious ? keepPreviousData : undefined,
    },
    queryClient,
  );
  // Disabling a query does not cancel its request, which could then fail with the link and clear the last answer.
  useEffect(() => {
    fetchUnlessFetching(viewId);
    return () => cancel(viewId);
  }, [viewId, epoch, reloadOn]);
  // The library's `refetch` would run while disabled, and would reuse a first request that is still in flight.
  const reload = useCallback(() => {
    cancel(viewId);
    fetchUnlessFetching(viewId);
  }, [viewId]);
  return {
    data: query.isError ? undefined : query.data,
    error: query.isError && !query.isFetching ? query.error : undefined,
    isFetching: query.isFetching,
    isPrevious: query.isPlaceholderData,
    reload,
  };
}

function fetchUnlessFetching(viewId: string): void {
  void queryClient.refetchQueries({ queryKey: [viewId], type: "active" }, { cancelRefetch: false });
}

function cancel(viewId: string): void {
  void queryClient.cancelQueries({ queryKey: [viewId] });
}
