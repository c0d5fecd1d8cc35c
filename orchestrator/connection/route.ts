import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { hasCode, type VibexError } from "#protocol/errors.ts";
import type { Link, LinkOptions } from "#tunnels/link.ts";
import type { HostProfile } from "../hosts/host-profile.ts";
import type { KnownServer } from "../hosts/host-store.ts";
import type { HostShell } from "../install/host-shell.ts";
import { MultiplexedLink } from "./multiplexed-link.ts";
import { joinSharedLogin, shareLogin } from "./sharing.ts";

export interface RouteOptions extends Pick<LinkOptions, "reconnecting" | "onlyIfRunning" | "signal"> {
  /** Logs in even if another process shares its login. */
  readonly ownLogin?: boolean;
}

/**
 * One login, and the way through it to the server's socket. The socket is forwarded where the link and sshd allow
 * that. Otherwise the link's one shell runs `vibex-server bridge`, which carries sockets and further shells.
 */
export class Route implements AsyncDisposable {
  readonly profile: HostProfile;
  /** Resolves with the reason once the route has ended. */
  readonly closed: Promise<VibexError>;
  reason: VibexError | undefined;
  readonly #link: Link | MultiplexedLink;
  readonly #ending = Promise.withResolvers<VibexError>();
  #bridge: MultiplexedLink | undefined;
  #shell: HostShell | undefined;
  #shellQueue: Promise<unknown> = Promise.resolve();
  #sharing: Promise<AsyncDisposable | undefined> | undefined;

  static async open(profile: HostProfile, { ownLogin, ...options }: RouteOptions = {}): Promise<Route> {
    // If the user named an SSH client, do not use a shared login, which may have been made with the other client.
    const shared = ownLogin || profile.linkOptions.transport ? undefined : await joinSharedLogin(profile);
    return new Route(profile, shared ?? (await profile.target.open({ ...profile.linkOptions, ...options })));
  }

  private constructor(profile: HostProfile, link: Link | MultiplexedLink) {
    this.profile = profile;
    this.#link = link;
    this.closed = this.#ending.promise;
    this.#endWith(link);
  }

  /** The link's own kind, or `shared` for another process's login. */
  get linkKind(): string {
    return this.#link instanceof MultiplexedLink ? "shared" : this.#link.kind;
  }

  get isBridged(): boolean {
    return this.#bridge !== undefined;
  }

  get forwardedAgent(): string | undefined {
    return this.#link instanceof MultiplexedLink ? undefined : this.#link.forwardedAgent;
  }

  /** Runs scripts on the host, one task at a time. */
  withShell<Result>(task: (shell: HostShell) => Promise<Result>): Promise<Result> {
    const result = this.#shellQueue.then(async () => {
      if (!this.#shell?.usable) {
        const { HostShell } = await import("../install/host-shell.ts");
        this.#shell = await HostShell.open(this.#bridge ?? this.#link);
      }
      return task(this.#shell);
    });
    this.#shellQueue = result.catch(() => {});
    return result;
  }

  /** Fails with `not_installed`, `server_stopped` or `socket_unavailable` if there is no server to reach. */
  async dial({ socket, launcher }: Pick<KnownServer, "socket" | "launcher">): Promise<Duplex> {
    const { openSocket } = this.#bridge ?? this.#link;
    if (openSocket) {
      try {
        const forwarded = await openSocket(socket);
        this.#releaseShell();
        return forwarded;
      } catch (error) {
        if (!hasCode(error, "socket_unavailable")) throw error;
      }
    }
    const bridge = await this.withShell(async (shell) => {
      if (this.#bridge) return this.#bridge;
      this.#bridge = this.#endWith(new MultiplexedLink(await shell.becomeBridge(launcher)));
      this.#shell = undefined;
      return this.#bridge;
    });
    return bridge.openSocket(socket);
  }

  /** Lets other Vibex processes use this login for as long as it lasts. */
  share(launcher: string): void {
    if (this.#link instanceof MultiplexedLink || this.reason) return;
    this.#sharing ??= shareLogin(this.profile, {
      openSocket: (socket) => this.dial({ socket, launcher }),
      startShell: async () => {
        const shell = await (this.#bridge ?? this.#link).shell();
        return {
          feed: (input) => pipeline(input, shell.stdin),
          stdout: shell.stdout,
          stderr: shell.stderr,
          exitCode: shell.ended.then(({ exitCode }) => exitCode),
          [Symbol.dispose]: () => shell[Symbol.dispose](),
        };
      },
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#sharing)?.[Symbol.asyncDispose]();
    await this.#bridge?.[Symbol.asyncDispose]();
    await this.#link[Symbol.asyncDispose]();
  }

  /** Closes the idle shell. Some hosts allow only one session, and a process that shares this login may need it. */
  #releaseShell(): void {
    this.#shellQueue = this.#shellQueue.then(() => this.#shell?.[Symbol.asyncDispose]());
  }

  #endWith<Carrier extends Link | MultiplexedLink>(carrier: Carrier): Carrier {
    void carrier.closed.then((reason) => {
      this.reason ??= reason;
      this.#ending.resolve(reason);
    });
    return carrier;
  }
}
