import { useCallback, useEffect, useEffectEvent, useState } from "react";
import type { RemoteApi } from "#protocol/contract.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { AttachInputOf, CallerStream, InputOf, OutputOf } from "#protocol/wire/api.ts";
import { useEpoch } from "./app-state.ts";
import { attach, call, type RemoteAttachment, type RemoteMethod } from "./remote.ts";

export interface Loaded<Value> {
  /** The last answer for this key. It stays while reloading and while offline. */
  readonly data?: Value;
  readonly error?: VibexError;
  readonly reload: () => void;
}

/** Runs `load` for each new key, each new `round` and each `reload`. Nothing runs while either is undefined. */
export function useLoaded<Value>(
  key: string | undefined,
  round: number | undefined,
  load: (signal: AbortSignal) => Promise<Value>,
): Loaded<Value> {
  const [result, setResult] = useState<{ key: string; data?: Value; error?: VibexError }>();
  const [reloads, setReloads] = useState(0);
  const start = useEffectEvent(load);
  useEffect(() => {
    if (key === undefined || round === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    setResult((last) => (last?.error ? undefined : last));
    start(signal).then(
      (data) => signal.aborted || setResult({ key, data }),
      (error: unknown) => signal.aborted || setResult({ key, error: VibexError.from(error) }),
    );
    return () => controller.abort();
  }, [key, round, reloads]);
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  return result && result.key === key ? { data: result.data, error: result.error, reload } : { reload };
}

/** Asks a host, and asks again when the input changes or the link comes back. With no input it asks nothing. */
export function useQuery<Name extends RemoteMethod>(
  host: string,
  name: Name,
  input: InputOf<RemoteApi, Name> | undefined,
): Loaded<OutputOf<RemoteApi, Name>> {
  const key = input === undefined ? undefined : JSON.stringify([host, name, input]);
  return useLoaded(key, useEpoch(host), (signal) => call(host, name, input as InputOf<RemoteApi, Name>, { signal }));
}

/**
 * Keeps a stream open while the view is mounted and the host is ready: it is opened again for each new `key` and
 * after each drop, with what `input` gives then. With no key it stays closed.
 */
export function useAttachment<Name extends RemoteAttachment>(
  host: string,
  name: Name,
  key: string | undefined,
  input: () => AttachInputOf<RemoteApi, Name>,
  consume: (stream: CallerStream<RemoteApi, Name>) => Promise<void>,
): Omit<Loaded<void>, "data"> {
  const whole = key === undefined ? undefined : JSON.stringify([host, name, key]);
  return useLoaded(whole, useEpoch(host), async (signal) => {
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
