import { resolve } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import { listAliases } from "#tunnels/ssh/aliases.ts";
import { type Distro, listDistros } from "#tunnels/wsl/distros.ts";
import { clientPaths } from "../package/client-paths.ts";
import { HostStore } from "./host-store.ts";

export interface ListedHost {
  readonly target: string;
  readonly kind: "ssh" | "wsl" | "local";
  /** As of the last connection. Null for a host that this client has not paired with. */
  readonly runtime: { readonly version: string; readonly serverId: string } | null;
  readonly distro?: Distro;
}

export interface HostListing {
  readonly hosts: ListedHost[];
  /** Sources that could not be read. The others are still listed. */
  readonly problems: VibexError[];
}

/** Every target that the user could name, without connecting to or starting any. */
export async function listHosts(options: { configFile?: string; home?: string } = {}): Promise<HostListing> {
  const configFile = options.configFile && resolve(options.configFile);
  const problems: VibexError[] = [];
  const gather = <Item>(list: () => Item[] | Promise<Item[]>): Promise<Item[]> =>
    Promise.try(list).catch((error: unknown) => {
      problems.push(VibexError.from(error));
      return [];
    });
  const [aliases, distros, records] = await Promise.all([
    listAliases(configFile),
    gather(listDistros),
    gather(() => new HostStore(clientPaths(options.home).home).list()),
  ]);
  const hosts = new Map<string, ListedHost>();
  if (process.platform !== "win32") hosts.set("local", { target: "local", kind: "local", runtime: null });
  for (const target of aliases)
    hosts.set(target, { target, kind: target === "local" ? "local" : "ssh", runtime: null });
  for (const distro of distros) {
    hosts.set(`wsl:${distro.name.toLowerCase()}`, { target: `wsl:${distro.name}`, kind: "wsl", runtime: null, distro });
  }
  for (const { target, server, ...record } of records) {
    const kind = target === "local" ? "local" : target.startsWith("wsl:") ? "wsl" : "ssh";
    if (kind === "ssh" && record.configFile !== configFile) continue;
    hosts.set(target, {
      target,
      kind,
      ...hosts.get(target),
      runtime: { version: server.version, serverId: server.serverId },
    });
  }
  return { hosts: [...hosts.values()], problems };
}
