import { arch, platform, release } from "node:os";
import type { Examination } from "#desktop/bridge/views.ts";
import { diagnose } from "#orchestrator/doctor/diagnose.ts";
import { publicReport } from "#orchestrator/doctor/public-report.ts";
import { readLog } from "#orchestrator/install/server-control.ts";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Call } from "#protocol/wire/callee.ts";
import type { Host } from "./host.ts";

const DIAGNOSTIC_LOG_LINES = 100;

export async function examine(host: Host, { signal }: Call): Promise<Examination> {
  const diagnosis = await diagnose(() => host.target, host.settings(signal), { signal });
  return { checks: diagnosis.checks, report: publicReport(diagnosis) };
}

/** Collects diagnostics for a bug report. They include no secrets and no terminal output. */
export async function diagnostics(host: Host): Promise<string> {
  const { id, phase, error, status, notices, log } = host.view;
  const serverLog = await Promise.try(() => readLog(host.readyRuntime.login.route, DIAGNOSTIC_LOG_LINES)).catch(
    (thrown: unknown) => VibexError.from(thrown).message,
  );
  return [
    `Vibex Remote ${CLIENT_VERSION} on ${platform()} ${release()} ${arch()}, Node ${process.versions.node}`,
    `Host: ${id} (${phase})`,
    status && `Server: ${status.version} on ${status.platform}, generation ${status.generation}`,
    error && `Error [${error.code}]: ${error.message}`,
    error?.detail,
    ...notices,
    "\nConnection log:",
    ...log,
    "\nServer log:",
    serverLog,
  ]
    .filter(Boolean)
    .join("\n");
}
