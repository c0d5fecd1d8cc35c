import type { HostOptions } from "../support/host.ts";
import { runtimeOf } from "../support/runtime.ts";
import { sshWorld } from "../support/world.ts";

/** A host with its server running, and a connection to it in this process besides the CLI. */
export async function connectedWorld(host?: HostOptions) {
  await using stack = new AsyncDisposableStack();
  const world = stack.use(await sshWorld({ host }));
  await world.client.output(["connect", world.alias]);
  const runtime = stack.use(runtimeOf(world));
  await runtime.ready();
  const owned = stack.move();
  return { ...world, runtime, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
