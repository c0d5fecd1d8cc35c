import { Runtime } from "#client/runtime.ts";
import type { Target } from "#tunnels/target.ts";
import { HostStore } from "../hosts/host-store.ts";
import { storedKeys } from "../hosts/stored-keys.ts";
import { clientPaths } from "../package/client-paths.ts";
import { LoginDialer, type LoginOptions } from "./login-dialer.ts";

export interface ConnectOptions extends LoginOptions {
  /** Aborting closes the connection. */
  readonly signal?: AbortSignal;
}

/** A `Runtime` that reaches its server by logging in to the host, and authenticates with this computer's stored key. */
export class HostRuntime extends Runtime {
  readonly login: LoginDialer;

  constructor(target: Target, options: ConnectOptions = {}) {
    const dialer = new LoginDialer(target, options);
    const store = new HostStore(clientPaths(options.home).home);
    super({ dialer, keys: storedKeys(() => store.identity()), signal: options.signal });
    this.login = dialer;
  }
}
