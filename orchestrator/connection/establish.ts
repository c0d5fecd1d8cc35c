import type { Greeted } from "#client/connection/dialer.ts";
import type { ReportProgress } from "#client/connection/progress.ts";
import { hasCode } from "#protocol/errors.ts";
import { knownServerOf } from "../hosts/host-profile.ts";
import type { KnownServer } from "../hosts/host-store.ts";
import { CLIENT_VERSION } from "../package/client-version.ts";
import type { Route } from "./route.ts";

export interface PairingRequest {
  /**
   * A code from `device pair` on another device. Without one, this device pairs with full control through its login.
   */
  readonly code?: string;
}

export interface LoginAttempt {
  readonly route: Route;
  readonly report: ReportProgress;
  readonly signal: AbortSignal;
  /** True if the user asked for this connection. Only then may it upgrade the host. */
  readonly isFirst: boolean;
  /** Probes even a known host. */
  readonly probe?: boolean;
  /** Pairs again, at the user's own request. */
  readonly pair?: PairingRequest;
  /** Says hello to this server, with a pairing code if one is needed. */
  readonly greet: (server: KnownServer, code?: string) => Promise<Greeted>;
}

/**
 * Gets from an open login to the server's welcome. With a known host it tries the hello at once, and probes only if
 * that fails.
 */
export async function establish(attempt: LoginAttempt): Promise<Greeted> {
  const { route, isFirst, probe, pair } = attempt;
  const known = route.profile.record?.server;
  let needsCode = !known || (pair !== undefined && !pair.code);
  if (known && !probe && !pair && !(isFirst && (await isOlder(known.version)))) {
    try {
      return await attempt.greet(known);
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

async function probeAndGreet(attempt: LoginAttempt, needsCode: boolean): Promise<Greeted> {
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
  const greeted = await attempt.greet(server, pair?.code ?? installation.offer?.code);
  const { notice } = profile.linkOptions.prompter;
  if (before && before.publicKey !== server.publicKey) {
    notice(
      before.machine === server.machine
        ? `The server on ${profile.key.target} has new data and a new identity, so this device has paired again.`
        : `${profile.key.target} led to another machine this time (${installation.status.hostname}), which has its own terminals.`,
    );
  }
  if (isFirst) for (const warning of installation.warnings) notice(warning);
  return greeted;
}

async function isOlder(version: string): Promise<boolean> {
  return version !== CLIENT_VERSION && (await import("semver/functions/lt.js")).default(version, CLIENT_VERSION);
}
