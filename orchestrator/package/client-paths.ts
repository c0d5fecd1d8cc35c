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
    // Use the config folder, because on Linux the data folder holds the `local` runtime, and `uninstall` removes that.
    home: resolve(home || usual.config),
    cache: resolve(process.env.VIBEX_CACHE || (home ? join(home, "cache") : usual.cache)),
  };
}
