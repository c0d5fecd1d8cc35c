import type { Welcome } from "#protocol/contract/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { Emitter } from "../async/emitter.ts";
import { sleep } from "../async/sleep.ts";
import type { KeyStore } from "../keys/key-store.ts";
import type { Dialer, Greeted, Greeting } from "./dialer.ts";
import { watchHeartbeat } from "./heartbeat.ts";
import type { Progress } from "./progress.ts";
import { type Session, startSession } from "./session.ts";

const FIRST_BACKOFF_MS = 100;
const BACKOFF_GROWTH = 1.5;
const MAX_BACKOFF_MS = 5_000;
/** A key press skips the backoff, so keep a minimum delay between attempts. */
const MIN_DELAY_MS = 50;
/** A session that lasted this long was a success, so the next drop is retried at once. */
const STABLE_MS = 1_000;
/**
 * How many times the first connection is retried. Only `connection_lost` is retried then, as when the server is being
 * replaced.
 */
const FIRST_CONNECT_RETRIES = 5;
/** Allows for three round trips on a link that may take seconds for each. */
const GREETING_TIMEOUT_MS = 20_000;

export interface ConnectionOptions {
  readonly dialer: Dialer;
  readonly keys: KeyStore;
  /** Aborting closes the connection. */
  readonly signal?: AbortSignal;
}

export type ConnectionState =
  | { readonly phase: "connecting"; readonly progress: Progress }
  | { readonly phase: "ready"; readonly welcome: Welcome; readonly via: string }
  | { readonly phase: "reconnecting"; readonly error: VibexError; readonly progress?: Progress }
  /** Final. The error is `cancelled` if the connection was closed on purpose. */
  | { readonly phase: "ended"; readonly error: VibexError };

export interface ConnectionEvents {
  state: ConnectionState;
  /** Emitted for each new session, one round trip before its welcome arrives. */
  session: Session;
  /** The round trip in milliseconds, every few seconds. */
  latency: number;
}

/** Connects when it is constructed, and reconnects after every failure that a retry could fix. */
export class Connection extends Emitter<ConnectionEvents> implements AsyncDisposable {
  state: ConnectionState = { phase: "connecting", progress: { step: "resolve" } };
  /** The latest session. It may have closed. */
  session: Session | undefined;
  readonly #dialer: Dialer;
  readonly #keys: KeyStore;
  readonly #stop = new AbortController();
  readonly #signal: AbortSignal;
  readonly #finished: Promise<void>;
  #onReprobe: (() => void) | undefined;

  constructor({ dialer, keys, signal }: ConnectionOptions) {
    super();
    this.#dialer = dialer;
    this.#keys = keys;
    this.#signal = AbortSignal.any([this.#stop.signal, ...(signal ? [signal] : [])]);
    this.#signal.addEventListener("abort", () => this.session?.caller.wire.close(new VibexError("cancelled")));
    this.#finished = this.#run().catch(async (thrown: unknown) => {
      const error = this.#signal.aborted ? new VibexError("cancelled") : VibexError.from(thrown);
      this.#enter({ phase: "ended", error });
      await dialer[Symbol.asyncDispose]();
    });
  }

  /** Checks the connection now, or retries now. Call it after sleep, on a change of network, or on a key press. */
  reprobe(): void {
    this.#onReprobe?.();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await this.#finished;
  }

  async #run(): Promise<never> {
    let isFirst = true;
    for (let failures = 0; ; failures++) {
      let error: VibexError;
      try {
        const session = await this.#connect(isFirst);
        const readyAt = performance.now();
        isFirst = false;
        error = await session.caller.closed;
        if (performance.now() - readyAt > STABLE_MS) failures = 0;
      } catch (thrown) {
        error = VibexError.from(thrown);
      }
      this.#signal.throwIfAborted();
      const mayRetry = isFirst
        ? hasCode(error, "connection_lost") && failures < FIRST_CONNECT_RETRIES
        : error.retryable;
      if (!mayRetry) throw error;
      if (!isFirst) this.#enter({ phase: "reconnecting", error });
      this.#dialer.willRetry?.(error);
      if (failures > 0) await this.#backOff(failures);
    }
  }

  async #connect(isFirst: boolean): Promise<Session> {
    const { session, welcome, via } = await this.#dialer.dial({
      isFirst,
      signal: this.#signal,
      report: (progress) => this.#report(progress),
      greet: (greeting) => this.#greet(greeting),
    });
    this.#onReprobe = watchHeartbeat(session.caller.wire, (roundTrip) => this.emit("latency", roundTrip));
    this.#enter({ phase: "ready", welcome, via });
    return session;
  }

  async #greet({ reach, onSession, ...credentials }: Greeting): Promise<Greeted> {
    this.#signal.throwIfAborted();
    const cancel = new AbortController();
    const failure = Promise.withResolvers<never>();
    const giveUp = (): void => {
      failure.reject(new VibexError("server_unresponsive"));
      cancel.abort();
    };
    const timer = setTimeout(giveUp, GREETING_TIMEOUT_MS);
    const withTimeout = <Value>(step: Value | Promise<Value>): Promise<Value> => Promise.race([step, failure.promise]);
    this.#signal.addEventListener("abort", giveUp);
    try {
      this.#report({ step: "tunnel" });
      const open = await withTimeout(reach(cancel.signal));
      this.#report({ step: credentials.code ? "pair" : "attach" });
      const session = await withTimeout(startSession(open, this.#keys, credentials));
      this.session = session;
      onSession?.(session);
      this.emit("session", session);
      return { session, welcome: await withTimeout(session.welcome) };
    } finally {
      clearTimeout(timer);
      this.#signal.removeEventListener("abort", giveUp);
    }
  }

  async #backOff(failures: number): Promise<void> {
    const maxDelayMs = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * BACKOFF_GROWTH ** (failures - 1));
    await sleep(MIN_DELAY_MS);
    const skipped = new AbortController();
    this.#onReprobe = () => skipped.abort();
    await sleep(maxDelayMs * (0.5 + Math.random() / 2), AbortSignal.any([this.#signal, skipped.signal]));
    this.#signal.throwIfAborted();
  }

  #report(progress: Progress): void {
    this.#enter(this.state.phase === "reconnecting" ? { ...this.state, progress } : { phase: "connecting", progress });
  }

  #enter(state: ConnectionState): void {
    if (this.state.phase === "ended") return;
    this.state = state;
    this.emit("state", state);
  }
}
