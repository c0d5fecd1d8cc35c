import greaterThan from "semver/functions/gt.js";
import type { ReportProgress } from "#client/connection/progress.ts";
import type { ServerStatus } from "#protocol/contract/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { StartReport } from "#protocol/installation/reports.ts";
import type { Permission } from "#protocol/session/permission.ts";
import { negotiate, PROTOCOL_RANGE } from "#protocol/session/version.ts";
import { CLIENT_VERSION } from "../package/client-version.ts";
import type { HostOptions } from "./host-script.ts";
import type { HostShell } from "./host-shell.ts";
import { currentLauncher, type HostFacts, installablePlatform, probe } from "./probe.ts";
import { runServerCommand } from "./server-command.ts";

const CANNOT_RUN_CODES = ["runtime_unusable", "not_installed", "server_start_failed", "keeper_unavailable"] as const;

export interface ProvisionOptions extends HostOptions {
  /** The client's cache of layers. */
  readonly cache: string;
  readonly report?: ReportProgress;
  /** Upgrades a host that is older than this client, unless it is pinned. */
  readonly upgrade: boolean;
  /** Asks for a pairing code with this permission, in the same command that starts the server. */
  readonly pairing?: Permission;
}

export interface Installation extends StartReport {
  /** The path of `vibex-server`. It remains valid across upgrades. */
  readonly launcher: string;
  /** Identifies this machine among those that share a home folder or an alias. */
  readonly machine: string;
}

/**
 * Gets a server running on the host: installs, repairs, upgrades and starts as needed.
 * If the right version is installed, this takes two round trips.
 */
export async function provision(shell: HostShell, options: ProvisionOptions): Promise<Installation> {
  const { cache, report, signal } = options;
  report?.({ step: "probe" });
  const host = await probe(shell, options);
  const { current } = host;
  const pairing = options.pairing ? ["--pairing", options.pairing] : [];

  const install = async (args: string[], replace = false) => {
    const platform = installablePlatform(host);
    const [{ findBundle }, { installVersion }] = await Promise.all([
      import("./bundle-source.ts"),
      import("./install-version.ts"),
    ]);
    const bundle = (compat: boolean) => findBundle({ platform, compat, cache, signal, report });
    const started = await installVersion(shell, {
      host,
      bundle,
      cache,
      args: [...args, ...pairing],
      replace,
      report,
      signal,
    });
    return installationOf(host, started);
  };

  if (!current) return install([]);
  const canUpgrade = greaterThan(CLIENT_VERSION, current.version) && !host.pinned;
  const repair = (replace: boolean, cause?: VibexError) => {
    if (canUpgrade || current.version === CLIENT_VERSION) return install(["--force"], replace);
    throw new VibexError("install_damaged", `Version ${current.version} on the host is damaged.`, {
      detail: cause?.detail,
    });
  };
  if (!current.whole) return repair(false);

  const start = () => runServerCommand<StartReport>(shell, current.launcher, ["start", ...pairing], { signal });
  const warnings: string[] = [];
  if (options.upgrade && canUpgrade && host.failedVersion !== CLIENT_VERSION) {
    try {
      const running = host.runsCommand ? await start() : undefined;
      if (!running || negotiate(PROTOCOL_RANGE, running.status.protocol) === undefined) return await install([]);
      const waiting = `The host stays on ${current.version} while a \`vibex exec\` runs there, which upgrading would end.`;
      return installationOf(host, { ...running, warnings: [waiting, ...running.warnings] });
    } catch (thrown) {
      // The installed version still works, so a failed upgrade is only a warning.
      if (!shell.usable || signal?.aborted) throw thrown;
      const { message, next } = VibexError.from(thrown);
      warnings.push(
        `The host stays on ${current.version}, as upgrading to ${CLIENT_VERSION} failed: ${message} ${next}`,
      );
    }
  }

  report?.({ step: "start" });
  try {
    // Retry once before repairing: a single failure may only mean that a process was killed.
    const started = await start().catch((error: unknown) =>
      hasCode(error, ...CANNOT_RUN_CODES) ? start() : Promise.reject(error),
    );
    return installationOf(host, { ...started, warnings: [...warnings, ...started.warnings] });
  } catch (error) {
    // No file is missing, so one is corrupt or the host's libraries have changed. Send every layer again.
    if (hasCode(error, ...CANNOT_RUN_CODES)) return repair(true, VibexError.from(error));
    throw error;
  }
}

/** Reports what is installed and running. Installs and starts nothing. */
export async function inspect(shell: HostShell, options: HostOptions): Promise<HostFacts & { status?: ServerStatus }> {
  const host = await probe(shell, options);
  if (!host.current) return host;
  try {
    return { ...host, status: await runServerCommand<ServerStatus>(shell, host.current.launcher, ["status"], options) };
  } catch (error) {
    if (hasCode(error, "server_stopped")) return host;
    throw error;
  }
}

export function installationOf(host: HostFacts, started: StartReport): Installation {
  return { ...started, launcher: currentLauncher(host), machine: host.machine };
}
