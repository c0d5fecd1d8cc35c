import { type AddHostOptions, type Client, createClient } from "./client.ts";
import { type Host, type HostOptions, startHost } from "./host.ts";
import type { Account, AccountOptions } from "./machine.ts";

export interface WorldOptions extends Omit<AddHostOptions, "account"> {
  /** A host that several tests share, which is left running; or the options of a new one. */
  readonly host?: Host | HostOptions;
  readonly account?: AccountOptions;
}

export interface SshWorld extends AsyncDisposable {
  readonly host: Host;
  readonly account: Account;
  readonly client: Client;
  readonly alias: string;
}

/** A fresh account on a host, and a fresh client from which `ssh ALIAS` logs in to it. */
export async function sshWorld({ host: given, account: wanted, ...login }: WorldOptions = {}): Promise<SshWorld> {
  await using stack = new AsyncDisposableStack();
  const isShared = given !== undefined && "proxy" in given;
  const host = isShared ? given : stack.use(await startHost(given));
  const account = await host.addAccount(wanted);
  if (isShared) {
    stack.defer(async () => {
      host.proxy.shape();
      host.proxy.restore();
      // Within the container, and only this account's: its server would otherwise run on beside later tests.
      if (account.uid !== 0) await host.tryExec("kill -KILL -1", { user: account.name });
    });
  }
  const client = stack.use(await createClient());
  const alias = "test-host";
  await client.addHost(alias, host, { account, ...login });
  const owned = stack.move();
  return { host, account, client, alias, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
