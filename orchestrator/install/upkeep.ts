import compareVersions from "semver/functions/compare.js";
import type { ReportProgress } from "#client/connection/progress.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { StartReport } from "#protocol/installation/reports.ts";
import { CLIENT_VERSION } from "../package/client-version.ts";
import { type Bundle, findBundle, readBundle } from "./bundle-source.ts";
import { endWork } from "./end-work.ts";
import { type HostOptions, runHostScript } from "./host-script.ts";
import type { HostShell } from "./host-shell.ts";
import { cleanHost, installVersion } from "./install-version.ts";
import { type HostFacts, installablePlatform, probe } from "./probe.ts";
import { type Installation, installationOf } from "./provision.ts";
import pinScript from "./scripts/pin.sh" with { type: "text" };
import uninstallScript from "./scripts/uninstall.sh" with { type: "text" };
import { diskFull, runServerCommand } from "./server-command.ts";

/** Asks the user a yes-or-no question, and rejects unless the answer is yes. */
export type Confirm = (question: string) => Promise<void>;

export interface UpgradeOptions extends HostOptions {
  readonly cache: string;
  /** A folder made by `npm run bundle`, to install in place of this client's own server. */
  readonly bundleDir?: string;
  /** Installs even if the host has a later release. */
  readonly force?: boolean;
  readonly report?: ReportProgress;
}

export interface VersionChange extends Installation {
  /** The release that was current before, if there was one. */
  readonly from?: string;
  /** False when the host already had this very build. */
  readonly changed: boolean;
  readonly pinned: boolean;
}

/** Installs a version because the user asked to, and so lifts the host's pin. */
export async function upgrade(shell: HostShell, options: UpgradeOptions): Promise<VersionChange> {
  const { cache, bundleDir, force, report, signal } = options;
  const given = bundleDir === undefined ? undefined : await readBundle(bundleDir);
  report?.({ step: "probe" });
  const host = await probe(shell, options);
  const platform = installablePlatform(host);
  const { current } = host;
  const version = given?.manifest.version ?? CLIENT_VERSION;
  if (given && given.manifest.platform !== platform) {
    throw new VibexError(
      "bundle_invalid",
      `The bundle is for ${given.manifest.platform}, and the host is ${platform}.`,
      {
        next: `Make one with \`npm run bundle -- --platform ${platform}\`.`,
      },
    );
  }
  if (current && !force && compareVersions(version, current.version) < 0) {
    throw new VibexError("downgrade_refused", `The host has ${current.version}, which is newer than ${version}.`);
  }

  const bundle = async (compat: boolean) =>
    given ? withCompat(given, compat) : await findBundle({ platform, compat, cache, signal, report });
  const started = await installVersion(shell, { host, bundle, cache, args: ["--force"], report, signal });
  if (host.pinned) await setPinned(shell, false, options);
  return versionChange(host, started, false);
}

/** Goes back to the previous version and pins it. Asks first if that means going back to older data too. */
export async function rollback(shell: HostShell, options: HostOptions & { confirm: Confirm }): Promise<VersionChange> {
  const host = await installedHost(shell, options);
  const { previous } = host;
  if (!previous?.whole) throw new VibexError("no_previous_version");
  // Use the version's own path and not the `previous` link, which another rollback would move.
  const launcher = `${host.root}/versions/${previous.id}/vibex-server`;
  const run = (...args: string[]) => runServerCommand<StartReport>(shell, launcher, ["rollback", ...args], options);
  try {
    return versionChange(host, await run(), true);
  } catch (error) {
    if (!hasCode(error, "rollback_loses_data")) throw error;
    const kept = `A copy of the newer data stays in ${host.stateDir}/kept.`;
    await options.confirm(
      `${VibexError.from(error).message} Go back to the data as it was at the upgrade? Projects, workspaces and agent history recorded since are forgotten; no file of yours is touched. ${kept}`,
    );
    const started = await run("--older-data");
    return versionChange(host, { ...started, warnings: [...started.warnings, kept] }, true);
  }
}

/** Replaces the server with a new process of the same version. Terminals and agents carry on. */
export async function restart(shell: HostShell, options: HostOptions): Promise<VersionChange> {
  const host = await installedHost(shell, options);
  const started = await runServerCommand<StartReport>(shell, host.current.launcher, ["restart"], options);
  return versionChange(host, started, host.pinned);
}

/** A pinned host is not upgraded by connecting to it, whichever client connects. */
export async function setPinned(shell: HostShell, pinned: boolean, { installDir, signal }: HostOptions): Promise<void> {
  const args = [pinned ? "pin" : "unpin"];
  const { exitCode, stderr, facts } = await runHostScript(shell, pinScript, { installDir, args, signal });
  if (facts("refused").length > 0) throw new VibexError("not_installed");
  if (exitCode !== 0) throw diskFull(stderr) ?? new VibexError("install_dir_unusable", undefined, { detail: stderr });
}

export interface Uninstalled {
  /** False when there was nothing to remove. */
  readonly removed: boolean;
  /** The folder that was kept, because it still holds this machine's data or files that are not ours. */
  readonly kept?: string;
}

/** Stops the server and removes the programs, and with `purge` the data too. Never touches a workspace or worktree. */
export async function uninstall(
  shell: HostShell,
  options: HostOptions & { purge?: boolean; confirm: Confirm },
): Promise<Uninstalled> {
  const { installDir, purge, signal } = options;
  const host = await probe(shell, options);
  if (!host.current && host.layers.length === 0 && !(purge && host.hasState)) return { removed: false };
  const question = `Remove vibex-server from the host, ${purge ? "with all of its data" : "and keep its data"}?`;
  await endWork(shell, host, (consequences) => options.confirm([question, ...consequences].join("\n")), signal);
  const reply = await runHostScript(shell, uninstallScript, { installDir, args: [purge ? "purge" : ""], signal });
  if (reply.exitCode !== 0) throw new VibexError("install_dir_unusable", undefined, { detail: reply.stderr });
  await cleanHost(shell, { installDir, signal });
  return { removed: true, kept: reply.facts("kept")[0] };
}

async function installedHost(shell: HostShell, options: HostOptions) {
  const host = await probe(shell, options);
  if (!host.current) throw new VibexError("not_installed");
  return { ...host, current: host.current };
}

function versionChange(host: HostFacts, started: StartReport, pinned: boolean): VersionChange {
  const changed = !started.status.versionDir.endsWith(`/${host.current?.id}`);
  return { ...installationOf(host, started), from: host.current?.version, changed, pinned };
}

function withCompat(bundle: Bundle, compat: boolean): Bundle {
  const layers = bundle.manifest.layers.filter((layer) => compat || layer.name !== "compat");
  if (compat && !layers.some((layer) => layer.name === "compat")) {
    throw new VibexError("bundle_invalid", "The bundle has no compat layer.");
  }
  return { ...bundle, manifest: { ...bundle.manifest, layers } };
}
