import { once } from "node:events";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serve, trustingService } from "#protocol/wire/callee.ts";
import { type LinkServiceApi, type LinkServiceTarget, linkServiceHandlers } from "#protocol/wire/link-service.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import type { HostProfile } from "../hosts/host-profile.ts";
import { fileNameOf } from "../hosts/host-store.ts";
import { MultiplexedLink } from "./multiplexed-link.ts";

/** A lender that takes longer to answer has been suspended. */
const LENDER_TIMEOUT_MS = 2_000;
/** Attachments resume on another connection and scripts do not, so a lender that is leaving waits this long for them. */
export const LINGER_MS = 10_000;
/** The shortest limit on a socket's address, which is macOS's. */
const MAX_SOCKET_PATH_BYTES = 103;

/** The connection of another Vibex process to this host, if one is on offer. */
export async function borrowConnection(profile: HostProfile): Promise<MultiplexedLink | undefined> {
  const path = sharingSocket(profile);
  const socket = path && (await connectTo(path));
  if (!socket) return undefined;
  const link = new MultiplexedLink(socket);
  const { wire } = link.caller;
  const patience = setTimeout(() => wire.close(), LENDER_TIMEOUT_MS);
  await wire.flush();
  clearTimeout(patience);
  return wire.reason ? undefined : link;
}

/** Offers this process's connection to the others, unless one of them already offers theirs. */
export async function lendConnection(
  profile: HostProfile,
  target: LinkServiceTarget,
): Promise<AsyncDisposable | undefined> {
  const path = sharingSocket(profile);
  if (!path) return undefined;
  const other = await connectTo(path);
  if (other) return void other.destroy();
  /** Each with the end of the latest shell that it has started. */
  const borrowers = new Map<Socket, Promise<unknown> | undefined>();
  const server = createServer((socket) => {
    const handlers = linkServiceHandlers(target);
    const shell: typeof handlers.shell = (...request) => {
      const running = handlers.shell(...request);
      borrowers.set(
        socket,
        running.catch(() => {}),
      );
      return running;
    };
    borrowers.set(socket, undefined);
    const wire = serve(socketTransport(socket), trustingService<LinkServiceApi>({ ...handlers, shell }));
    void wire.closed.then(() => borrowers.delete(socket));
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
    async [Symbol.asyncDispose]() {
      server.close();
      const patience = sleep(LINGER_MS, undefined, { ref: false });
      const leaving = [...borrowers].map(async ([socket, shell]) => {
        await Promise.race([shell, patience]);
        socket.destroySoon();
      });
      await Promise.all(leaving);
    },
  };
}

/** Only a login is worth sharing. Node on Windows has no socket that a private folder could guard. */
function sharingSocket({ target, key, paths }: HostProfile): string | undefined {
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
