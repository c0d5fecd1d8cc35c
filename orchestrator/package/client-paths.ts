import { join, resolve } from "node:path";
import envPaths from "env-paths";

export interface ClientPaths {
  /** The identity, the known hosts and the sockets of shared connections. */
  readonly home: string;
  /** Packed layers and downloads. Safe to delete. */
  readonly cache: string;
}

export function clientPaths(home = process.env.VIBEX_HOME): ClientPaths {
  const usual = envPaths("vibex-remote", { suffix: "" });
  return {
    // Not the data folder: on Linux that is where the `local` runtime is installed, and `uninstall` removes it.
    home: resolve(home || usual.config),
    cache: resolve(process.env.VIBEX_CACHE || (home ? join(home, "cache") : usual.cache)),
  };
}
