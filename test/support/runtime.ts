import { type ConnectOptions, HostRuntime } from "#orchestrator/connection/host-runtime.ts";
import { parseTarget } from "#tunnels/providers.ts";
import type { SshWorld } from "./world.ts";

/** The orchestrator in this process, as that world's client. Not for `local`, which would get this process's home. */
export function runtimeOf(
  { client, alias }: Pick<SshWorld, "client" | "alias">,
  options: ConnectOptions = {},
): HostRuntime {
  process.env.VIBEX_CACHE = client.env.VIBEX_CACHE;
  return new HostRuntime(parseTarget(alias), { configFile: client.configFile, home: client.vibexHome, ...options });
}
