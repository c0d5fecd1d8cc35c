import type { Welcome } from "#protocol/contract/runtime.ts";
import type { RemoteApi } from "#protocol/contract.ts";
import { VibexError } from "#protocol/errors.ts";
import { OFFLINE_TIMEOUT_MS } from "#protocol/limits.ts";
import type {
  AttachInputOf,
  AttachmentName,
  AttachOptions,
  CallerStream,
  CallOptions,
  InputOf,
  MethodName,
  OutputOf,
} from "#protocol/wire/api.ts";
import { Connection, type ConnectionOptions } from "./connection/connection.ts";
import type { Session } from "./connection/session.ts";
import type { Following, Remote } from "./remote.ts";

export interface WaitOptions {
  readonly signal?: AbortSignal;
  /** How long to wait for a lost connection to come back. Connecting for the first time has no such limit. */
  readonly offlineTimeoutMs?: number;
}

export interface FollowingOnSession<Name extends AttachmentName<RemoteApi>, Result>
  extends Omit<Following<Name, Result>, "use">,
    WaitOptions {
  /** As in `Following`, and it also gets the session that carries the stream. */
  readonly use: (stream: CallerStream<RemoteApi, Name>, session: Session) => Promise<Result>;
}

/**
 * One host's server, as a client sees it across reconnects. It starts to connect when it is constructed, and calls wait
 * for the connection.
 */
export class Runtime implements Remote, AsyncDisposable {
  readonly connection: Connection;

  constructor(options: ConnectionOptions) {
    this.connection = new Connection(options);
  }

  get mayControl(): boolean {
    const { state } = this.connection;
    return state.phase !== "ready" || state.welcome.permission === "full-control";
  }

  ready(options: WaitOptions = {}): Promise<Welcome> {
    return this.#until(options, () => {
      const { state, session } = this.connection;
      return state.phase === "ready" && !session?.caller.wire.reason ? state.welcome : undefined;
    });
  }

  /** Resolves when the signal is aborted. Rejects if the connection ends for good first. */
  async untilEnded(signal: AbortSignal): Promise<void> {
    await this.#until({ signal, offlineTimeoutMs: Number.POSITIVE_INFINITY }, () => undefined).catch(
      (error: unknown) => {
        if (!signal.aborted) throw error;
      },
    );
  }

  /**
   * Calls a method. After a drop the request is sent again with the same idempotency key, so that it takes effect only
   * once.
   */
  call<Name extends MethodName<RemoteApi>>(
    method: Name,
    input: InputOf<RemoteApi, Name>,
    options: CallOptions & WaitOptions = {},
  ): Promise<OutputOf<RemoteApi, Name>> {
    const keyed = { ...options, key: options.key ?? crypto.randomUUID() };
    return this.#retryOnDrop(options, ({ caller }) => caller.call(method, input, keyed));
  }

  /** Opens a stream that ends with an error if the connection drops. */
  async attach<Name extends AttachmentName<RemoteApi>>(
    name: Name,
    input: AttachInputOf<RemoteApi, Name>,
    options: AttachOptions & WaitOptions = {},
  ): Promise<CallerStream<RemoteApi, Name>> {
    await this.ready(options);
    return (await this.#session(options)).caller.attach(name, input, options);
  }

  /** Attaches, and attaches again after every drop. By default it waits for as long as that takes. */
  follow<Name extends AttachmentName<RemoteApi>, Result>(
    name: Name,
    following: FollowingOnSession<Name, Result>,
  ): Promise<Result> {
    const { input, use, signal, offlineTimeoutMs = Number.POSITIVE_INFINITY } = following;
    return this.#retryOnDrop({ signal, offlineTimeoutMs }, async (session) => {
      using stream = session.caller.attach(name, input(), following);
      signal?.addEventListener("abort", () => stream.close(new VibexError("cancelled")), { signal: stream.signal });
      return await use(stream, session);
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.connection[Symbol.asyncDispose]();
  }

  async #retryOnDrop<Result>(options: WaitOptions, task: (session: Session) => Promise<Result>): Promise<Result> {
    for (;;) {
      const session = await this.#session(options);
      try {
        return await task(session);
      } catch (error) {
        // Retry if the connection was lost. If it has ended for good, `#session` throws the reason on the next pass.
        if (error !== session.caller.wire.reason) throw error;
      }
    }
  }

  #session(options: WaitOptions): Promise<Session> {
    return this.#until(options, () => {
      const { session } = this.connection;
      return session?.caller.wire.reason ? undefined : session;
    });
  }

  /** Resolves with the first defined value that `read` returns. It is called again whenever the connection changes. */
  #until<Value>(
    { signal, offlineTimeoutMs = OFFLINE_TIMEOUT_MS }: WaitOptions,
    read: () => Value | undefined,
  ): Promise<Value> {
    const { connection } = this;
    const { promise, resolve, reject } = Promise.withResolvers<Value>();
    let offlineTimer: ReturnType<typeof setTimeout> | undefined;
    const check = (): void => {
      const { state } = connection;
      const value = read();
      if (signal?.aborted) reject(VibexError.from(signal.reason));
      else if (state.phase === "ended") reject(state.error);
      else if (value !== undefined) resolve(value);
      else if (state.phase === "reconnecting" && Number.isFinite(offlineTimeoutMs)) {
        offlineTimer ??= setTimeout(() => reject(state.error), offlineTimeoutMs);
      }
    };
    connection.on("state", check).on("session", check);
    signal?.addEventListener("abort", check);
    check();
    return promise.finally(() => {
      clearTimeout(offlineTimer);
      connection.off("state", check).off("session", check);
      signal?.removeEventListener("abort", check);
    });
  }
}
