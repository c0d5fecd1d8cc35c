import { Runtime } from "#orchestrator/runtime.ts";
import type { HostOptions } from "../support/host.ts";
import { sshWorld } from "../support/world.ts";

/** A host with its server running, and a connection to it in this process besides the CLI. */
export async function connectedWorld(host?: HostOptions) {
  await using stack = new AsyncDisposableStack();
  const world = stack.use(await sshWorld({ host }));
  const { client, alias } = world;
  const status = await client.json(["connect", alias]);
  const runtime = stack.use(new Runtime(alias, { configFile: client.configFile, home: client.vibexHome }));
  await runtime.ready();
  const owned = stack.move();
  return { ...world, status, runtime, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
