import { connect } from "node:net";
import type { Duplex } from "node:stream";
import type { Attempt, Dialed, Dialer, Greeted } from "#client/connection/dialer.ts";
import type { Session } from "#client/connection/session.ts";
import { VibexError } from "#protocol/errors.ts";
import type { LoopbackTunnel } from "#tunnels/loopback-tunnel.ts";
import { splice } from "#tunnels/streams/splice.ts";
import type { Target } from "#tunnels/target.ts";
import { HostProfile, type HostSettings } from "../hosts/host-profile.ts";
import type { KnownServer } from "../hosts/host-store.ts";
import { establish, type PairingRequest } from "./establish.ts";
import { Route } from "./route.ts";

export interface LoginOptions extends HostSettings {
  /** Probes the host even if it is known. */
  readonly probe?: boolean;
  /** Pairs again, even after a revocation. Only ever at the user's own request. */
  readonly pair?: PairingRequest;
  /** Attaches through the loopback tunnel, and not straight through the link. */
  readonly viaTunnel?: boolean;
}

/** Reaches a server through a login, and installs, starts and pairs with it as needed. */
export class LoginDialer implements Dialer {
  readonly #target: Target;
  readonly #options: LoginOptions;
  #profile: HostProfile | undefined;
  #route: Route | undefined;
  /** Settles once every discarded route has closed its login. */
  #closing = Promise.resolve();
  /** Set while another process's login must not be used. */
  #needsOwnLogin: boolean;
  #server: KnownServer | undefined;
  #ownTunnel: LoopbackTunnel | undefined;

  constructor(target: Target, options: LoginOptions) {
    this.#target = target;
    this.#options = options;
    // Pairing again ends this device's other connections, including that of a process whose login we might share.
    this.#needsOwnLogin = options.pair !== undefined;
  }

  /** The login in use, for running scripts on the host. */
  get route(): Route {
    if (this.#route && !this.#route.reason) return this.#route;
    throw new VibexError("link_lost");
  }

  async dial(attempt: Attempt): Promise<Dialed> {
    const { isFirst, signal, report } = attempt;
    if (!this.#profile) {
      // On abort, close the login, which stops any probe or upload. Wait one event loop turn, so that the session's
      // goodbye is sent first.
      signal.addEventListener("abort", () => setImmediate(() => this.#closeRoute()));
      this.#profile = await HostProfile.resolve(this.#target, this.#options);
    }
    const existing = this.#route;
    if (existing) {
      try {
        return await this.#dialOver(existing, attempt);
      } catch (error) {
        // The link often reports its end a moment after the socket that it carried, so it may be dead by now. If its
        // error is retryable, log in again below.
        if (!existing.reason?.retryable) throw existing.reason ?? error;
      }
    }
    this.#closeRoute();
    report({ step: "login" });
    const opening = Route.open(this.#profile, { ownLogin: this.#needsOwnLogin, signal, reconnecting: !isFirst });
    // Preload the WebSocket code while the login is in progress.
    void import("./web-socket.ts");
    this.#route = await opening;
    return this.#dialOver(this.#route, attempt);
  }

  willRetry(error: VibexError): void {
    // If the server closed its socket, the link is fine and is kept. After a timeout the link may be dead, so it is
    // replaced.
    if (error.code === "connection_lost" && !this.#route?.reason) return;
    this.#needsOwnLogin ||= error.code === "server_unresponsive" && this.#route?.linkKind === "shared";
    this.#closeRoute();
  }

  /** Opens a listener on 127.0.0.1 that leads to the server, and keeps working across reconnects. */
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
    this.#closeRoute();
    await Promise.all([this.#closing, this.#ownTunnel?.[Symbol.asyncDispose]()]);
  }

  async #dialOver(route: Route, attempt: Attempt): Promise<Dialed> {
    const { isFirst, signal, report } = attempt;
    signal.throwIfAborted();
    const { probe, pair } = isFirst ? this.#options : {};
    const greet = (server: KnownServer, code?: string) =>
      this.#greet(route, attempt, server, { code, renew: pair !== undefined });
    const greeted = await establish({ route, report, signal, isFirst, probe, pair, greet });
    this.#needsOwnLogin = false;
    return { ...greeted, via: `link ${route.linkKind}${route.isBridged ? ", bridged" : ""}` };
  }

  async #greet(
    route: Route,
    attempt: Attempt,
    server: KnownServer,
    pairing: { code?: string; renew: boolean },
  ): Promise<Greeted> {
    const greeted = await attempt.greet({
      ...pairing,
      serverKey: server.publicKey,
      reach: async (signal) => {
        const [socket, { webSocketOver }] = await Promise.all([
          this.#openSocket(route, server),
          import("./web-socket.ts"),
        ]);
        if (signal.aborted) socket.destroy();
        signal.addEventListener("abort", () => socket.destroy());
        return webSocketOver(socket);
      },
      onSession(session) {
        void route.closed.then((reason) => session.caller.wire.close(reason));
        if (route.forwardedAgent) forwardAgent(session, route.forwardedAgent);
      },
    });
    await route.profile.remember({ ...server, version: greeted.welcome.status.version });
    route.share(server.launcher);
    return greeted;
  }

  async #openSocket(route: Route, server: KnownServer): Promise<Duplex> {
    this.#server = server;
    if (!this.#options.viaTunnel) return route.dial(server);
    this.#ownTunnel ??= await this.openTunnel();
    return connect({ host: "127.0.0.1", port: this.#ownTunnel.port, noDelay: true });
  }

  #closeRoute(): void {
    this.#closing = Promise.allSettled([this.#closing, this.#route?.[Symbol.asyncDispose]()]).then(() => {});
    this.#route = undefined;
  }
}

/**
 * Offers the local SSH agent to the server. Call it before any other request, so that a terminal opened by the first
 * request already has the agent.
 */
function forwardAgent({ caller }: Session, agent: string): void {
  const stream = caller.attach("ssh-agent.forward", {});
  void import("./forward-ssh-agent.ts").then(({ forwardSshAgent }) => forwardSshAgent(stream, agent));
}
