import { existsSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "better-sqlite3";
import type { Area } from "#protocol/contract/declare.ts";
import { VibexError } from "#protocol/errors.ts";
import { Manifest } from "#protocol/installation/manifest.ts";
import { PROTOCOL_RANGE } from "#protocol/session/version.ts";
import { serve, uncheckedService } from "#protocol/wire/callee.ts";
import { socketTransport } from "#protocol/wire/transport.ts";
import type { AdminApi } from "../host/admin-api.ts";
import type { Layout } from "../host/layout.ts";
import { listenOn } from "../host/private-socket.ts";
import { userEnvironment } from "../host/user-environment.ts";
import type { Admission } from "./core/access/accept.ts";
import { Audit } from "./core/access/audit.ts";
import { Devices } from "./core/access/devices.ts";
import { claimIdentity } from "./core/access/identity.ts";
import type { Feature, ServerContext } from "./core/context.ts";
import { type AllHandlers, dispatch } from "./core/dispatch.ts";
import { Environment } from "./core/environment.ts";
import { Events } from "./core/events.ts";
import type { Foundation } from "./core/foundation.ts";
import { Keepers } from "./core/keepers.ts";
import { openLog } from "./core/log.ts";
import { Mutations } from "./core/mutations.ts";
import { createWebSocketListener } from "./core/websocket-listener.ts";
import { agentsFeature } from "./features/agents/feature.ts";
import { filesFeature } from "./features/files/feature.ts";
import { gitFeature } from "./features/git/feature.ts";
import { runtimeFeature } from "./features/runtime/feature.ts";
import { sshAgentFeature } from "./features/ssh-agent/feature.ts";
import { terminalsFeature } from "./features/terminals/feature.ts";
import { Terminals } from "./features/terminals/terminals.ts";
import { transferFeature } from "./features/transfer/feature.ts";
import { upkeepFeature } from "./features/upkeep/feature.ts";
import { workspacesFeature } from "./features/workspaces/feature.ts";
import { Workspaces } from "./features/workspaces/workspaces.ts";
import { explainCorruption, lockInstance, openDatabase } from "./storage/database.ts";
import { SCHEMA_VERSION } from "./storage/migrations.ts";

/**
 * The server exits after this long with no client and no work, so that it does not keep a WSL distro running for ever.
 */
const IDLE_EXIT_MS = Number(process.env.VIBEX_IDLE_EXIT_MS) || 15 * 60_000;
const IDLE_CHECK_INTERVAL_MS = Math.min(5_000, IDLE_EXIT_MS / 4);
/** How long a stop waits for mutations in the middle of their work. Clients are served meanwhile. */
const DRAIN_MS = 10_000;

export interface ServerHooks {
  /** Runs once the data is migrated and all is built, before any client or the keeper can have an effect. */
  readonly beforeServing?: () => void | Promise<void>;
}

/** Resolves once the server listens, with its WebSocket listener. */
export async function runServer(layout: Layout, hooks: ServerHooks = {}): Promise<Server> {
  using cleanUp = new DisposableStack();
  const lock = cleanUp.adopt(lockInstance(layout), (held) => held.close());
  const database = cleanUp.adopt(openDatabase(layout.database), (opened) => opened.close());
  let listener: Server;
  try {
    listener = await serveFrom(layout, database, hooks);
  } catch (error) {
    throw explainCorruption(error, layout.database);
  }
  cleanUp.move();
  // This closure also keeps the lock from being garbage-collected.
  process.on("exit", () => [database, lock].map((file) => file.close()));
  return listener;
}

async function serveFrom(layout: Layout, database: Database, { beforeServing }: ServerHooks): Promise<Server> {
  const manifest = Manifest.parse(JSON.parse(readFileSync(join(layout.versionDir, "manifest.json"), "utf8")));
  const identity = claimIdentity(database);
  const startedAt = Date.now();
  const log = openLog(layout);
  const keepers = new Keepers(layout, log);
  const environment = new Environment(userEnvironment());
  const events = new Events(identity.generation);
  const foundation: Foundation = {
    layout,
    database,
    log,
    keepers,
    environment,
    events,
    audit: new Audit(database, log),
  };
  const devices = new Devices(foundation);
  const workspaces = new Workspaces(foundation);
  const context: ServerContext = {
    ...foundation,
    devices,
    workspaces,
    work: () => features.all.flatMap((feature) => feature.work?.() ?? []),
    async clearWorkspace(id) {
      for (const feature of features.all) await feature.clearWorkspace?.(id);
    },
    status: () => ({
      version: manifest.version,
      platform: manifest.platform,
      protocol: PROTOCOL_RANGE,
      schemaVersion: SCHEMA_VERSION,
      serverId: identity.serverId,
      publicKey: identity.publicKey,
      generation: identity.generation,
      startedAt,
      pids: { server: process.pid, keeper: keepers.current?.pid ?? null },
      versionDir: layout.versionDir,
      keeperVersionDir: keepers.current?.versionDir ?? null,
      keepers: keepers.describe(context.work()),
      socket: layout.serverSocket,
      hostname: hostname(),
      home: environment.home,
      work: context.work().map(({ description }) => description),
    }),
  };
  const features = createFeatures(context, workspaces);
  const mutations = new Mutations(database);
  const admission: Admission = {
    ...context,
    identity,
    serviceFor: (device) => dispatch(foundation, features.handlers, mutations, device),
  };
  const listener = createWebSocketListener(admission);

  async function stop(why: "stopped" | "replaced" | "idle"): Promise<void> {
    log.info({ why }, "stopping");
    await Promise.race([mutations.settled(), sleep(DRAIN_MS)]);
    // Closing would delete the socket's name, which the next server has taken by now.
    if (why !== "replaced") listener.close();
    const reason = new VibexError(why === "stopped" ? "server_stopped" : "connection_lost");
    for (const wire of devices.connections.keys()) wire.close(reason);
    if (why !== "replaced") await keepers.quit(why === "stopped").catch((error: unknown) => log.error(error));
    // Gives the log and the last replies a moment to be written.
    setTimeout(() => process.exit(), 5);
  }

  const adminService = uncheckedService<AdminApi>({
    status: () => keepers.check().then(() => context.status()),
    pairingCode: ({ permission }) => ({ ...devices.issueCode(permission), publicKey: identity.publicKey }),
    stop: ({ endWork }) => stop(endWork ? "stopped" : "replaced").then(() => ({})),
  });
  const admin = createServer((socket) => serve(socketTransport(socket), adminService));
  const sockets = new Map<Server, string>([
    [listener, layout.serverSocket],
    [admin, layout.adminSocket],
  ]);

  await beforeServing?.();
  await keepers.forNewWork();
  for (const [server, path] of sockets) await listenOn(server, path);
  log.info({ version: manifest.version, generation: identity.generation, pid: process.pid }, "serving");
  process.on("uncaughtException", (error) => log.error({ stack: error.stack }, "uncaught"));
  process.once("SIGTERM", () => void stop("replaced"));

  let busyAt = performance.now();
  listener.on("connection", () => {
    busyAt = performance.now();
  });
  const idleCheck = setInterval(() => {
    const isBusy = devices.connections.size > 0 || !mutations.isIdle || context.work().length > 0;
    if (isBusy || features.all.some((feature) => feature.keepsAlive?.())) busyAt = performance.now();
    // With its sockets deleted nobody could reach this server, and its lock would keep the next one out.
    const isCutOff = [...sockets.values()].some((path) => !existsSync(path));
    if (!isCutOff && performance.now() - busyAt < IDLE_EXIT_MS) return;
    clearInterval(idleCheck);
    void stop(isCutOff ? "replaced" : "idle");
  }, IDLE_CHECK_INTERVAL_MS);
  return listener;
}

interface Features {
  readonly all: readonly Omit<Feature<Area>, "handlers">[];
  readonly handlers: AllHandlers;
}

/** A method or attachment of the contract that has no handler here does not compile. */
function createFeatures(context: ServerContext, workspaceStore: Workspaces): Features {
  const terminalStore = new Terminals(context, workspaceStore);
  const runtime = runtimeFeature(context, terminalStore, () =>
    all.flatMap(({ collections }) => Object.entries(collections)),
  );
  const terminals = terminalsFeature(context, terminalStore);
  const workspaces = workspacesFeature({ ...context, workspaces: workspaceStore, terminals: terminalStore });
  const files = filesFeature(context);
  const git = gitFeature(context);
  const transfer = transferFeature(context);
  const agents = agentsFeature(context, terminalStore);
  const upkeep = upkeepFeature(context);
  const sshAgent = sshAgentFeature(context);
  const all: Features["all"] = [runtime, agents, terminals, workspaces, files, git, transfer, upkeep, sshAgent];
  return {
    all,
    handlers: {
      ...runtime.handlers,
      ...terminals.handlers,
      ...workspaces.handlers,
      ...files.handlers,
      ...git.handlers,
      ...transfer.handlers,
      ...agents.handlers,
      ...upkeep.handlers,
      ...sshAgent.handlers,
    },
  };
}
