import { resolve } from "node:path";
import { VibexError } from "#protocol/errors.ts";
import { parseTarget, providers } from "#tunnels/providers.ts";
import type { LinkProvider, ListedTarget } from "#tunnels/target.ts";
import { clientPaths } from "../package/client-paths.ts";
import { HostStore } from "./host-store.ts";

export interface ListedHost extends ListedTarget {
  readonly provider: LinkProvider;
  /** The server as it was at the last connection. Null for a host that this client has not paired with. */
  readonly runtime: { readonly version: string; readonly serverId: string } | null;
}

export interface HostListing {
  readonly hosts: ListedHost[];
  /** Why some sources could not be read. The other sources are still listed. */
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
  const found = await Promise.all(
    providers.map(async (provider) => {
      const list = () => provider.list({ configFile });
      // The user named the ssh config, so one that cannot be read is an error, and not only a gap in the list.
      const targets = await (provider.readsSshConfig ? list() : gather(list));
      return targets.map((target): ListedHost => ({ ...target, provider, runtime: null }));
    }),
  );
  const hosts = new Map<string, ListedHost>();
  for (const host of found.flat()) if (!hosts.has(host.key)) hosts.set(host.key, host);

  const known = await gather(() =>
    new HostStore(clientPaths(options.home).home)
      .list()
      .map((record) => ({ ...record, provider: parseTarget(record.target).provider })),
  );
  for (const { target: key, provider, server, ...record } of known) {
    if (provider.readsSshConfig && record.configFile !== configFile) continue;
    const runtime = { version: server.version, serverId: server.serverId };
    hosts.set(key, { name: key, key, provider, ...hosts.get(key), runtime });
  }
  return { hosts: [...hosts.values()], problems };
}
