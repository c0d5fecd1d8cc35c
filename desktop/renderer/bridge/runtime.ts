import type { Remote } from "#client/remote.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { useAppState } from "./app-state.ts";
import { attach, call } from "./remote.ts";

/** A host as the client's models need it, through the bridge. The app's host process keeps the real connection. */
export function remoteOf(host: string): Remote {
  return {
    get mayControl() {
      return !useAppState.getState().hosts.some(({ id, onlyWatches }) => id === host && onlyWatches);
    },
    call: (name, input, options) => call(host, name, input, options),
    async follow(name, { input, use, signal, window }) {
      for (;;) {
        if (signal?.aborted) throw new VibexError("cancelled");
        const stream = attach(host, name, input(), { window, waitsForLink: true });
        signal?.addEventListener("abort", () => stream.close(new VibexError("cancelled")), { signal: stream.signal });
        try {
          return await use(stream);
        } catch (error) {
          if (!hasCode(error, "connection_lost")) throw error;
        } finally {
          stream.close();
        }
      }
    },
  };
}
