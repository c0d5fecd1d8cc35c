import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, type Server } from "node:net";
import { hasCode } from "#protocol/errors.ts";
import type { Api } from "#protocol/wire/api.ts";
import { Caller } from "#protocol/wire/caller.ts";
import { socketTransport } from "#protocol/wire/transport.ts";

/** Replaces any socket at the path, so the caller must know that no live process listens there. */
export async function listenOn(server: Server, path: string): Promise<void> {
  rmSync(path, { force: true });
  await once(server.listen(path), "listening");
}

/** Connects to another of our processes, or returns undefined if none listens there. */
export async function callerAt<A extends Api>(path: string): Promise<Caller<A> | undefined> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
  } catch (error) {
    if (hasCode(error, "ENOENT", "ECONNREFUSED")) return undefined;
    throw error;
  }
  return new Caller<A>(socketTransport(socket));
}
