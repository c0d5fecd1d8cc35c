import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { VibexError } from "#protocol/errors.ts";
import { serve, trustingService } from "#protocol/wire/callee.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import type { Layout } from "../layout.ts";
import { callerAt, listenOn } from "../private-socket.ts";
import { holdAgents } from "./agents/holding.ts";
import { type KeeperApi, keeperSocket } from "./api.ts";
import { holdTerminals } from "./terminal/holding.ts";

/** How often a keeper with no server asks whether it still has a reason to live. Longer than a server's restart. */
const ORPHAN_CHECK_MS = 15_000;

/** Resolves once the keeper listens. */
export async function runKeeper(layout: Layout): Promise<void> {
  const path = keeperSocket(layout);
  using other = await callerAt<KeeperApi>(path);
  if (other) throw new VibexError("server_already_running", "A keeper is already running.");

  const terminals = holdTerminals();
  const agents = holdAgents();
  const holdings = [terminals, agents];
  const holdsWork = (): boolean => holdings.some((holding) => holding.holdsWork());
  const service = trustingService<KeeperApi>({
    ...terminals.handlers,
    ...agents.handlers,
    identify: () => ({ pid: process.pid, versionDir: layout.versionDir }),
    async quit({ endWork }) {
      if (!endWork && holdsWork()) return { quitting: false };
      await Promise.all(holdings.map((holding) => holding.endAll()));
      setImmediate(() => process.exit());
      return { quitting: true };
    },
  });

  let servers = 0;
  const orphanCheck = setTimeout(() => {
    if (servers > 0) return;
    if (!holdsWork()) process.exit();
    orphanCheck.refresh();
    stayReachable();
  }, ORPHAN_CHECK_MS);
  const accept = (socket: Socket): void => {
    servers++;
    void serve(socketTransport(socket), service).closed.then(() => {
      servers--;
      orphanCheck.refresh();
      stayReachable();
    });
  };
  /** Temporary folders get emptied. The server then leaves, and the next one must find what is held here. */
  const stayReachable = (): void => {
    if (existsSync(path)) return;
    mkdirSync(layout.runDir, { recursive: true, mode: 0o700 });
    if (lstatSync(layout.runDir).uid === process.getuid?.()) void listenOn(createServer(accept), path);
  };
  // A fault in one terminal or agent must not take all the others with it.
  process.on("uncaughtException", (error) => console.error(error));
  await listenOn(createServer(accept), path);
}
