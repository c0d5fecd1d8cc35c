import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { format } from "node:util";
import type { Handlers } from "#protocol/wire/api.ts";
import { serve, uncheckedService } from "#protocol/wire/callee.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import { makeHeapRoomForBulk } from "../host/heap-room.ts";
import type { Layout } from "../host/layout.ts";
import { listenOn } from "../host/private-socket.ts";
import type { KeeperApi } from "../keeper-api/api.ts";
import { combinedSocket, keeperSocket, releaseSockets } from "../keeper-api/sockets.ts";
import { holdAgents } from "./agents/holding.ts";
import { holdCommands } from "./commands/holding.ts";
import { ParserPool } from "./parsers/parser-pool.ts";
import { holdTerminals } from "./terminal/holding.ts";

/**
 * How often a keeper with no server checks whether it still holds work, and exits if not. Longer than a server's
 * restart.
 */
const ORPHAN_CHECK_MS = 15_000;
const MAX_ERRORS_PER_HOUR = 50;
const MAX_ERROR_CHARACTERS = 2_000;

/** Resolves once the keeper listens. */
export async function runKeeper(layout: Layout): Promise<void> {
  const startedAt = Date.now();
  const parsers = new ParserPool([layout.launcher, "parser"]);
  const terminals = holdTerminals(parsers);
  const agents = holdAgents(parsers);
  const commands = holdCommands(layout);
  // Only `exec` needs the speed. Terminals and agents must stay small, however much they write.
  makeHeapRoomForBulk({ isAllowed: () => commands.holdsWork() });
  const holdings = [terminals, agents, commands];
  const holdsWork = (): boolean => holdings.some((holding) => holding.holdsWork());
  const handlers: Handlers<KeeperApi, void> = {
    ...terminals.handlers,
    ...agents.handlers,
    ...commands.handlers,
    identify: () => ({ pid: process.pid, versionDir: layout.versionDir, startedAt, abilities: Object.keys(handlers) }),
    async quit({ endWork }) {
      if (!endWork && holdsWork()) return { quitting: false };
      await Promise.all(holdings.map((holding) => holding.endAll()));
      setImmediate(() => process.exit());
      return { quitting: true };
    },
  };

  let connections = 0;
  const orphanCheck = setTimeout(() => {
    if (connections > 0) return;
    if (!holdsWork()) process.exit();
    orphanCheck.refresh();
    restoreSockets();
  }, ORPHAN_CHECK_MS);
  const accept = (socket: Socket): void => {
    connections++;
    void serve(socketTransport(socket), uncheckedService(handlers)).closed.then(() => {
      connections--;
      orphanCheck.refresh();
      restoreSockets();
    });
  };
  const acceptFirstVersion = (socket: Socket): void => {
    socket.on("error", () => {});
    import("./first-version-service.ts")
      .then(({ serveFirstVersion }) => serveFirstVersion(layout, socket))
      .catch((error: Error) => socket.destroy(error));
  };
  const listen = async (): Promise<void> => {
    await listenOn(createServer(acceptFirstVersion), combinedSocket(layout, process.pid));
    await listenOn(createServer(accept), keeperSocket(layout, process.pid));
  };
  /**
   * Recreates the sockets if a cleaner of temporary folders has deleted them. The server exits in that case, and the
   * next one must find this keeper.
   */
  const restoreSockets = (): void => {
    if (existsSync(keeperSocket(layout, process.pid))) return;
    mkdirSync(layout.runDir, { recursive: true, mode: 0o700 });
    if (lstatSync(layout.runDir).uid === process.getuid?.()) void listen();
  };
  limitErrorLog();
  // A fault in one terminal or agent must not take all the others with it.
  process.on("uncaughtException", (error) => console.error(error));
  process.on("exit", () => {
    parsers[Symbol.dispose]();
    releaseSockets(layout, process.pid);
  });
  await listen();
}

/** The ACP SDK logs each bad message from an agent, so one agent could otherwise fill the disk. */
function limitErrorLog(): void {
  const write = console.error;
  let errors = 0;
  setInterval(() => {
    errors = 0;
  }, 3_600_000).unref();
  console.error = (...parts: unknown[]) => {
    if (++errors <= MAX_ERRORS_PER_HOUR) write(format(...parts).slice(0, MAX_ERROR_CHARACTERS));
  };
}
