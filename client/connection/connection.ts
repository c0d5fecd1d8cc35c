import { EventEmitter } from "node:events";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type Established, establish, type PairingRequest } from "#orchestrator/connection/establish.ts";
import { Route } from "#orchestrator/connection/route.ts";
import { HostProfile, type HostSettings } from "#orchestrator/hosts/host-profile.ts";
import type { KnownServer } from "#orchestrator/hosts/host-store.ts";
import type { Welcome } from "#protocol/contract/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { LoopbackTunnel } from "#tunnels/loopback-tunnel.ts";
import { splice } from "#tunnels/streams/splice.ts";
import { watchPulse } from "./heartbeat.ts";
import type { Progress } from "./progress.ts";
import type { Session } from "./session.ts";

const FIRST_BACKOFF_MS = 100;
const BACKOFF_GROWTH = 1.5;
const MAX_BACKOFF_MS = 5_000;
/** A connection that lasted this long was a success, and the next drop is retried at once. */
const STABLE_MS = 1_000;
/** Before the first welcome only a server being replaced, or a lender leaving, is worth waiting out. */
const FIRST_CONNECT_RETRIES = 5;

export interface ConnectOptions extends HostSettings {
  /** Probes the host even if it is known. */
  readonly probe?: boolean;
  /** Pairs again, even after a revocation. Only ever at the user's own request. */
  readonly pair?: PairingRequest;
  /** Attaches through the loopback tunnel, in place of dialling the link. */
  readonly viaTunnel?: boolean;
  /** Aborting closes the connection. */
  readonly signal?: AbortSignal;
}

export type ConnectionState =
  | { readonly phase: "connecting"; readonly progress: Progress }
  | { readonly phase: "ready"; readonly welcome: Welcome; readonly link: Route["linkKind"]; readonly bridged: boolean }
  | { readonly phase: "reconnecting"; readonly error: VibexError; readonly progress?: Progress }
  /** Final. The error is `cancelled` if it was closed on purpose. */
  | { readonly phase: "ended"; readonly error: VibexError };

export interface ConnectionEvents {
  state: [ConnectionState];
  /** A new session, a round trip before its welcome. */
  session: [Session];
  /** In milliseconds, every few seconds. */
  latency: [number];
}

/** The state machine: gets to `ready`, and back there after every network fault. */
export class Connection extends EventEmitter<ConnectionEvents> implements AsyncDisposable {
  state: ConnectionState = { phase: "connecting", progress: { step: "resolve" } };
  /** The latest session. It may have closed. */
  session: Session | undefined;
  readonly #options: ConnectOptions;
  readonly #stop = new AbortController();
  readonly #finished: Promise<void>;
  #route: Route | undefined;
  /** Settles once every route that was given up has let go of its login. */
  #dropped = Promise.resolve();
  #server: KnownServer | undefined;
  #ownTunnel: LoopbackTunnel | undefined;
  #hurry: (() => void) | undefined;

  constructor(target: string, options: ConnectOptions) {
    super();
    this.setMaxListeners(0);
    this.#options = options;
    const signal = AbortSignal.any([this.#stop.signal, ...(options.signal ? [options.signal] : [])]);
    signal.addEventListener("abort", () => {
      this.session?.caller.wire.close(new VibexError("cancelled"));
      // After the goodbye has had its turn to leave.
      setImmediate(() => this.#dropRoute());
    });
    this.#finished = this.#run(target, signal).catch(async (thrown: unknown) => {
      this.#enter({ phase: "ended", error: signal.aborted ? new VibexError("cancelled") : VibexError.from(thrown) });
      this.#dropRoute();
      await Promise.all([this.#dropped, this.#ownTunnel?.[Symbol.asyncDispose]()]);
    });
  }

  /** The login in use, for scripts on the host. */
  get route(): Route {
    if (this.#route && !this.#route.reason) return this.#route;
    throw new VibexError("link_lost");
  }

  /** Checks the link now, or tries again now: for a wake from sleep, a new network or an impatient user. */
  reprobe(): void {
    this.#hurry?.();
  }

  /** A listener on 127.0.0.1 that leads to the server, across reconnects. */
  async openTunnel(port?: number): Promise<LoopbackTunnel> {
    const { openLoopbackTunnel } = await import("#tunnels/loopback-tunnel.ts");
    return openLoopbackTunnel({
      port,
      join: async (socket) => {
        if (!this.#server) throw new VibexError("link_lost");
        splice(socket, await this.route.dial(this.#server));
      },
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await this.#finished;
  }

  async #run(target: string, signal: AbortSignal): Promise<never> {
    const profile = await HostProfile.resolve(target, this.#options);
    let isFirst = true;
    // Pairing anew ends this device's other connections, a lender's among them.
    let ownLogin = this.#options.pair !== undefined;
    for (let failures = 0; ; failures++) {
      let error: VibexError;
      try {
        const { session } = await this.#attempt(profile, { isFirst, ownLogin, signal });
        const readyAt = performance.now();
        isFirst = ownLogin = false;
        error = await session.caller.closed;
        if (performance.now() - readyAt > STABLE_MS) failures = 0;
      } catch (thrown) {
        error = VibexError.from(thrown);
      }
      signal.throwIfAborted();
      const mayRetry = isFirst
        ? hasCode(error, "connection_lost") && failures < FIRST_CONNECT_RETRIES
        : error.retryable;
      if (!mayRetry) throw error;
      if (!isFirst) this.#enter({ phase: "reconnecting", error });
      // A server that closed its socket says nothing against the link. Silence might be either's.
      if (error.code !== "connection_lost" || this.#route?.reason) {
        ownLogin ||= error.code === "server_unresponsive" && this.#route?.linkKind === "shared";
        this.#dropRoute();
      }
      if (failures > 0) await this.#backOff(failures, signal);
    }
  }

  async #attempt(
    profile: HostProfile,
    how: { isFirst: boolean; ownLogin: boolean; signal: AbortSignal },
  ): Promise<Established> {
    const { isFirst, ownLogin, signal } = how;
    const report = (progress: Progress): void => {
      this.#enter(
        this.state.phase === "reconnecting" ? { ...this.state, progress } : { phase: "connecting", progress },
      );
    };
    const greet = async (route: Route): Promise<Established> => {
      signal.throwIfAborted();
      const established = await establish({
        route,
        report,
        signal,
        isFirst,
        ...(isFirst && { probe: this.#options.probe, pair: this.#options.pair }),
        dial: (server) => this.#dial(route, server),
        onSession: (session) => {
          this.session = session;
          void route.closed.then((reason) => session.caller.wire.close(reason));
          if (route.forwardedAgent) forwardAgent(session, route.forwardedAgent);
          this.emit("session", session);
        },
      });
      this.#becomeReady(route, established);
      return established;
    };
    const kept = this.#route;
    if (kept) {
      try {
        return await greet(kept);
      } catch (error) {
        // The link often reports its end a moment after the socket that it carried.
        if (!kept.reason?.retryable) throw kept.reason ?? error;
      }
    }
    this.#dropRoute();
    report({ step: "login" });
    const opening = Route.open(profile, { ownLogin, signal, reconnecting: !isFirst });
    // The WebSocket code loads while the login is on its way.
    void import("./session.ts");
    this.#route = await opening;
    return greet(this.#route);
  }

  #becomeReady(route: Route, { session: { caller }, welcome, server }: Established): void {
    this.#hurry = watchPulse(caller.wire, (roundTrip) => this.emit("latency", roundTrip));
    route.lend(server.launcher);
    this.#enter({ phase: "ready", welcome, link: route.linkKind, bridged: route.isBridged });
  }

  async #dial(route: Route, server: KnownServer): Promise<Duplex> {
    this.#server = server;
    if (!this.#options.viaTunnel) return route.dial(server);
    this.#ownTunnel ??= await this.openTunnel();
    return connect({ host: "127.0.0.1", port: this.#ownTunnel.port, noDelay: true });
  }

  async #backOff(failures: number, signal: AbortSignal): Promise<void> {
    const longest = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * BACKOFF_GROWTH ** (failures - 1));
    const hurried = new AbortController();
    // However hard the user hammers the keys, the host is not.
    await sleep(FIRST_BACKOFF_MS / 2);
    this.#hurry = () => hurried.abort();
    await sleep(longest * (0.5 + Math.random() / 2), undefined, {
      signal: AbortSignal.any([signal, hurried.signal]),
    }).catch(() => {});
    signal.throwIfAborted();
  }

  #dropRoute(): void {
    this.#dropped = Promise.allSettled([this.#dropped, this.#route?.[Symbol.asyncDispose]()]).then(() => {});
    this.#route = undefined;
  }

  #enter(state: ConnectionState): void {
    if (this.state.phase === "ended") return;
    this.state = state;
    this.emit("state", state);
  }
}

/** Offered before any other request, so that a terminal opened by the first one already has the agent. */
function forwardAgent({ caller }: Session, agent: string): void {
  const stream = caller.attach("ssh-agent.forward", {});
  void import("#orchestrator/connection/forward-ssh-agent.ts").then(({ forwardSshAgent }) =>
    forwardSshAgent(stream, agent),
  );
}
