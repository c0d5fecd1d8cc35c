import type { ConnectOptions } from "#client/connection/connection.ts";
import { Runtime } from "#client/runtime.ts";
import type { SshWorld } from "./world.ts";

/** The orchestrator in this process, as that world's client. Not for `local`, which would get this process's home. */
export function runtimeOf(
  { client, alias }: Pick<SshWorld, "client" | "alias">,
  options: ConnectOptions = {},
): Runtime {
  process.env.VIBEX_CACHE = client.env.VIBEX_CACHE;
  return new Runtime(alias, { configFile: client.configFile, home: client.vibexHome, ...options });
}
