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
  /** The client's cache folder, which is pruned after the install. */
  readonly cache: string;
  /** For `vibex-server activate`. */
  readonly args: readonly string[];
  /** Sends every layer, to replace what the host has. */
  readonly replace?: boolean;
  readonly report?: ReportProgress;
  readonly signal?: AbortSignal;
}

/** Uploads a version and activates it, which runs its self-test first. Cleans up whether or not that succeeds. */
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

  // Only running the server shows whether the host's libc is new enough. If it is not, retry with the compat layer.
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
    // A first install that needed one attempt leaves nothing to clean, so skip that round trip.
    if (options.host.layers.length > 0 || tried.size > 1) await clean();
    await pruneCache(options.cache);
    return started;
  } catch (error) {
    const versionAtFault = hasCode(error, "upgrade_failed", "runtime_unusable");
    if (shell.usable && tried.size > 0) await clean(versionAtFault ? [...tried.values()].at(-1) : undefined);
    throw hasCode(error, "runtime_unusable") ? explainUnusableRuntime(VibexError.from(error), options) : error;
  }
}

/** If the host already has a working version, the new version is at fault. Otherwise the host probably is. */
function explainUnusableRuntime(
  { message, detail = "", next }: VibexError,
  { host, replace }: InstallOptions,
): VibexError {
  return host.current?.whole && !replace
    ? new VibexError("upgrade_failed", undefined, { detail: `${message}\n${detail}` })
    : new VibexError("runtime_unusable", `${message} The host is ${host.system}, kernel ${host.kernel}.`, {
        detail,
        next,
      });
}

interface CleanOptions extends HostOptions {
  /** A release that failed to start. It is recorded so that connecting does not try it again. */
  readonly failedVersion?: string;
  /** The ids of versions that this client is no longer installing, whether it succeeded or not. */
  readonly finished?: readonly string[];
}

/** Removes every version that is not current, previous or in use on some machine, and layers that are then unused. */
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
