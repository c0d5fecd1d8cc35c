import { once } from "node:events";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { type RelayApi, type RelayTarget, relayHandlers } from "#protocol/relay.ts";
import { serve, trustingService } from "#protocol/wire/callee.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import { fileNameOf } from "../host-store.ts";
import type { Place } from "./place.ts";
import { RelayLink } from "./relay-link.ts";

/** A lender that takes longer to answer has been suspended. */
const LENDER_PATIENCE_MS = 2_000;
/** The shortest limit on a socket's address, which is macOS's. */
const MAX_SOCKET_PATH_BYTES = 103;

/** The connection of another Vibex process to this host, if one is on offer. */
export async function borrowConnection(place: Place): Promise<RelayLink | undefined> {
  const path = sharingSocket(place);
  const socket = path && (await connectTo(path));
  if (!socket) return undefined;
  const link = new RelayLink(socket);
  const { wire } = link.caller;
  const patience = setTimeout(() => wire.close(), LENDER_PATIENCE_MS);
  await Promise.race([link.closed, new Promise((resolve) => wire.ping(resolve))]);
  clearTimeout(patience);
  return wire.reason ? undefined : link;
}

/** Offers this process's connection to the others, unless one of them already offers theirs. */
export async function lendConnection(place: Place, target: RelayTarget): Promise<Disposable | undefined> {
  const path = sharingSocket(place);
  if (!path) return undefined;
  const other = await connectTo(path);
  if (other) return void other.destroy();
  const borrowers = new Set<Socket>();
  const service = trustingService<RelayApi>(relayHandlers(target));
  const server = createServer((socket) => {
    borrowers.add(socket);
    void serve(socketTransport(socket), service).closed.then(() => borrowers.delete(socket));
  });
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    rmSync(path, { force: true });
    await once(server.listen(path), "listening");
  } catch {
    // The others then log in by themselves, as they do when nobody is connected.
    return undefined;
  }
  return {
    [Symbol.dispose]() {
      server.close();
      for (const socket of borrowers) socket.destroy();
    },
  };
}

/** Only a login is worth sharing. Node on Windows has no socket that a private folder could guard. */
function sharingSocket({ target, key, paths }: Place): string | undefined {
  const path = join(paths.home, "run", `${fileNameOf(key)}.sock`);
  const isPossible = process.platform !== "win32" && Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES;
  return target.kind === "ssh" && isPossible ? path : undefined;
}

async function connectTo(path: string): Promise<Socket | undefined> {
  if (!existsSync(path)) return undefined;
  const socket = connect(path);
  return once(socket, "connect").then(
    () => socket,
    () => undefined,
  );
}
