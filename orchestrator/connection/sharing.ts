import { once } from "node:events";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serve, uncheckedService } from "#protocol/wire/callee.ts";
import { type LinkServiceApi, type LinkServiceTarget, linkServiceHandlers } from "#protocol/wire/link-service.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import type { HostProfile } from "../hosts/host-profile.ts";
import { fileNameOf } from "../hosts/host-store.ts";
import { MultiplexedLink } from "./multiplexed-link.ts";

/** A process that shares its login is taken to be suspended if it does not answer within this time. */
const ANSWER_TIMEOUT_MS = 2_000;
/**
 * Before exiting, a process waits this long for scripts that others are running on its login, as those cannot resume.
 */
export const LINGER_MS = 10_000;
/** The longest path of a Unix socket on macOS, which has the lowest limit. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Connects to another Vibex process's login to this host, if one is being shared. */
export async function joinSharedLogin(profile: HostProfile): Promise<MultiplexedLink | undefined> {
  const path = sharingSocketPath(profile);
  const socket = path && (await connectTo(path));
  if (!socket) return undefined;
  const link = new MultiplexedLink(socket);
  const { wire } = link.caller;
  const timeout = setTimeout(() => wire.close(), ANSWER_TIMEOUT_MS);
  await wire.flush();
  clearTimeout(timeout);
  return wire.reason ? undefined : link;
}

/** Shares this process's login with other Vibex processes, unless one of them already shares its own. */
export async function shareLogin(
  profile: HostProfile,
  target: LinkServiceTarget,
): Promise<AsyncDisposable | undefined> {
  const path = sharingSocketPath(profile);
  if (!path) return undefined;
  const other = await connectTo(path);
  if (other) return void other.destroy();
  /** The processes that use this login, each with a promise for the end of the latest shell that it started. */
  const users = new Map<Socket, Promise<unknown> | undefined>();
  const server = createServer((socket) => {
    const handlers = linkServiceHandlers(target);
    const shell: typeof handlers.shell = (...request) => {
      const running = handlers.shell(...request);
      users.set(
        socket,
        running.catch(() => {}),
      );
      return running;
    };
    users.set(socket, undefined);
    const wire = serve(socketTransport(socket), uncheckedService<LinkServiceApi>({ ...handlers, shell }));
    void wire.closed.then(() => users.delete(socket));
  });
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    rmSync(path, { force: true });
    await once(server.listen(path), "listening");
  } catch {
    // Sharing is optional. Without it, other processes log in by themselves.
    return undefined;
  }
  return {
    async [Symbol.asyncDispose]() {
      server.close();
      const timeout = sleep(LINGER_MS, undefined, { ref: false });
      const closing = [...users].map(async ([socket, shell]) => {
        await Promise.race([shell, timeout]);
        socket.destroySoon();
      });
      await Promise.all(closing);
    },
  };
}

/**
 * The path of the socket for sharing. Undefined on Windows, where Node has no socket that a private folder can protect.
 */
function sharingSocketPath({ target, key, paths }: HostProfile): string | undefined {
  const path = join(paths.home, "run", `${fileNameOf(key)}.sock`);
  const isPossible = process.platform !== "win32" && Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES;
  return target.provider.sharesLogin && isPossible ? path : undefined;
}

async function connectTo(path: string): Promise<Socket | undefined> {
  if (!existsSync(path)) return undefined;
  const socket = connect(path);
  return once(socket, "connect").then(
    () => socket,
    () => undefined,
  );
}
