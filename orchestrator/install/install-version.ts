import type { ReportProgress } from "#client/connection/progress.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { StartReport } from "#protocol/installation/reports.ts";
import { type Bundle, pruneCache } from "./bundle-source.ts";
import { type HostOptions, runHostScript } from "./host-script.ts";
import type { HostShell } from "./host-shell.ts";
import { type HostFacts, probe } from "./probe.ts";
import cleanScript from "./scripts/clean.sh" with { type: "text" };
import { runServerCommand } from "./server-command.ts";
import { upload, versionId } from "./upload.ts";

export interface InstallOptions {
  readonly host: HostFacts;
  /** The bundle to install, with or without the compat layer. */
  readonly bundle: (compat: boolean) => Promise<Bundle>;
  /** The client's cache, to be rid of what it no longer needs. */
  readonly cache: string;
  /** For `vibex-server activate`. */
  readonly args: readonly string[];
  /** Sends every layer, to replace what the host has. */
  readonly replace?: boolean;
  readonly report?: ReportProgress;
  readonly signal?: AbortSignal;
}

/** Uploads a version, has it test itself and take over, and cleans up whether or not it did. */
export async function installVersion(shell: HostShell, options: InstallOptions): Promise<StartReport> {
  const { report, signal } = options;
  let { host } = options;
  const tried = new Map<string, string>();

  const attempt = async (bundle: Bundle, replace = options.replace) => {
    const id = versionId(bundle.manifest);
    tried.set(id, bundle.manifest.version);
    await upload(shell, bundle, { host, replace, report, signal });
    report?.({ step: "install", detail: bundle.manifest.version });
    const launcher = `${host.root}/versions/${id}/vibex-server`;
    return runServerCommand<StartReport>(shell, launcher, ["activate", ...options.args], { signal });
  };

  // Only running it tells whether the host's own libc will do.
  const attemptEitherLibc = async () => {
    const compat = host.current?.compat ?? false;
    try {
      return await attempt(await options.bundle(compat));
    } catch (error) {
      if (compat || !host.platform?.startsWith("linux") || !hasCode(error, "runtime_unusable")) throw error;
      host = await probe(shell, { installDir: host.root, signal });
      const bundle = await options.bundle(true).catch((missing: unknown) => {
        throw withFirstFailure(error, missing);
      });
      if (tried.has(versionId(bundle.manifest))) throw error;
      return attempt(bundle, false);
    }
  };

  const clean = (failedVersion?: string) =>
    cleanHost(shell, { installDir: host.root, signal, failedVersion, finished: [...tried.keys()] });

  try {
    const started = await attemptEitherLibc();
    // A first install that went straight through leaves nothing to clean, and so saves the round trip.
    if (options.host.layers.length > 0 || tried.size > 1) await clean();
    await pruneCache(options.cache);
    return started;
  } catch (error) {
    const versionAtFault = hasCode(error, "upgrade_failed", "runtime_unusable");
    if (shell.usable && tried.size > 0) await clean(versionAtFault ? [...tried.values()].at(-1) : undefined);
    throw hasCode(error, "runtime_unusable") ? blame(VibexError.from(error), options) : error;
  }
}

/** Where another version runs, the new one is at fault. Otherwise the host probably is. */
function blame({ message, detail = "", next }: VibexError, { host, replace }: InstallOptions): VibexError {
  return host.current?.whole && !replace
    ? new VibexError("upgrade_failed", undefined, { detail: `${message}\n${detail}` })
    : new VibexError("runtime_unusable", `${message} The host is ${host.system}, kernel ${host.kernel}.`, {
        detail,
        next,
      });
}

interface CleanOptions extends HostOptions {
  /** A release that did not start, which connecting is not to try again. */
  readonly failedVersion?: string;
  /** Versions that this client has finished installing, for better or worse. */
  readonly finished?: readonly string[];
}

/** Removes every version that is not current, previous or in use on some machine, and the layers that only they had. */
export async function cleanHost(shell: HostShell, options: CleanOptions): Promise<void> {
  const { failedVersion = "", finished = [] } = options;
  await runHostScript(shell, cleanScript, { ...options, args: [failedVersion, ...finished] });
}

function withFirstFailure(first: unknown, second: unknown): VibexError {
  const { message, detail = "" } = VibexError.from(first);
  const compat = VibexError.from(second);
  if (compat.code === "cancelled") return compat;
  return new VibexError("runtime_unusable", `${message} The compat layer might help, but: ${compat.message}`, {
    detail,
    next: compat.next,
  });
}
