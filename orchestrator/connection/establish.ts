import type { Duplex } from "node:stream";
import type { ReportProgress } from "#client/connection/progress.ts";
import type { Session } from "#client/connection/session.ts";
import type { Welcome } from "#protocol/contract/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import { knownServerOf } from "../hosts/host-profile.ts";
import type { KnownServer } from "../hosts/host-store.ts";
import { CLIENT_VERSION } from "../package/client-version.ts";
import type { Route } from "./route.ts";

/** For three round trips, on a link that may take seconds for each. */
const GREETING_TIMEOUT_MS = 20_000;

export interface PairingRequest {
  /** From `device pair` on another device. Without one, the link grants full control. */
  readonly code?: string;
}

export interface Attempt {
  readonly route: Route;
  readonly dial: (server: KnownServer) => Promise<Duplex>;
  readonly report: ReportProgress;
  readonly signal: AbortSignal;
  /** The user asked for this connection, so it may upgrade the host. */
  readonly isFirst: boolean;
  /** Probes even a known host. */
  readonly probe?: boolean;
  /** Pairs again, at the user's own request. */
  readonly pair?: PairingRequest;
  /** Gets the session a round trip before the server has welcomed it. */
  readonly onSession: (session: Session) => void;
}

export interface Established {
  readonly session: Session;
  readonly welcome: Welcome;
  readonly server: KnownServer;
}

/** From a login to a welcome. A known host is greeted at once, and probed only if that fails. */
export async function establish(attempt: Attempt): Promise<Established> {
  const { route, isFirst, probe, pair } = attempt;
  const known = route.profile.record?.server;
  let needsCode = !known || (pair !== undefined && !pair.code);
  if (known && !probe && !pair && !(isFirst && (await isOlder(known.version)))) {
    try {
      return await greet(attempt, known);
    } catch (error) {
      needsCode = hasCode(error, "server_identity_mismatch", "not_paired");
      const probeMayHelp = needsCode || hasCode(error, ...NO_USABLE_SERVER);
      if (route.reason || !probeMayHelp) throw route.reason ?? error;
    }
  }
  try {
    return await probeAndGreet(attempt, needsCode);
  } catch (error) {
    if (needsCode || !hasCode(error, "not_paired")) throw error;
    return probeAndGreet(attempt, true);
  }
}

const NO_USABLE_SERVER = [
  "not_installed",
  "server_stopped",
  "socket_unavailable",
  "connection_lost",
  "protocol_mismatch",
] as const;

async function probeAndGreet(attempt: Attempt, needsCode: boolean): Promise<Established> {
  const { route, report, signal, isFirst, pair } = attempt;
  const { profile } = route;
  const { provision } = await import("../install/provision.ts");
  const installation = await route.withShell((shell) =>
    provision(shell, {
      installDir: profile.installDir,
      cache: profile.paths.cache,
      upgrade: isFirst,
      pairing: needsCode && !pair?.code ? "full-control" : undefined,
      report,
      signal,
    }),
  );
  const server = knownServerOf(installation);
  const before = profile.record?.server;
  const established = await greet(attempt, server, pair?.code ?? installation.offer?.code);
  const { notice } = profile.linkOptions.prompter;
  if (before && before.publicKey !== server.publicKey) {
    notice(
      before.machine === server.machine
        ? `The server on ${profile.key.target} has new data and a new identity, so this device has paired again.`
        : `${profile.key.target} led to another machine this time (${installation.status.hostname}), which has its own terminals.`,
    );
  }
  if (isFirst) for (const warning of installation.warnings) notice(warning);
  return established;
}

async function greet(
  { route, dial, report, pair, onSession }: Attempt,
  known: KnownServer,
  code?: string,
): Promise<Established> {
  const { profile } = route;
  report({ step: "tunnel" });
  const identity = profile.store.identity();
  const silence = Promise.withResolvers<never>();
  const timer = setTimeout(() => silence.reject(new VibexError("server_unresponsive")), GREETING_TIMEOUT_MS);
  const inTime = <Value>(step: Promise<Value>): Promise<Value> => Promise.race([step, silence.promise]);
  try {
    const [socket, { openSession }] = await inTime(Promise.all([dial(known), import("#client/connection/session.ts")]));
    silence.promise.catch(() => socket.destroy());
    report({ step: code ? "pair" : "attach" });
    const session = await inTime(
      openSession(socket, { identity, serverKey: known.publicKey, code, renew: pair !== undefined }),
    );
    onSession(session);
    const welcome = await inTime(session.welcome);
    const server = { ...known, version: welcome.status.version };
    await profile.remember(server);
    return { session, welcome, server };
  } finally {
    clearTimeout(timer);
  }
}

async function isOlder(version: string): Promise<boolean> {
  return version !== CLIENT_VERSION && (await import("semver/functions/lt.js")).default(version, CLIENT_VERSION);
}
