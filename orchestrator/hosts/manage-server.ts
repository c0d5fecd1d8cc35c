// Upgrading and uninstalling, shared by the CLI and the app. Those two only format the result.
import type { ReportProgress } from "#client/connection/progress.ts";
import type { Route } from "../connection/route.ts";
import type { HostShell } from "../install/host-shell.ts";
import { probe } from "../install/probe.ts";
import * as install from "../install/upkeep.ts";
import { knownServerOf } from "./host-profile.ts";

export interface UpgradeRequest extends Pick<install.UpgradeOptions, "bundleDir" | "force"> {
  readonly report: ReportProgress;
}

export function upgrade(route: Route, request: UpgradeRequest): Promise<install.VersionChange> {
  const { installDir, paths } = route.profile;
  return replaceServer(route, (shell) => install.upgrade(shell, { ...request, installDir, cache: paths.cache }));
}

export function rollback(route: Route, confirm: install.Confirm): Promise<install.VersionChange> {
  return replaceServer(route, (shell) => install.rollback(shell, { installDir: route.profile.installDir, confirm }));
}

export function restart(route: Route): Promise<install.VersionChange> {
  return replaceServer(route, (shell) => install.restart(shell, { installDir: route.profile.installDir }));
}

export function setPinned(route: Route, pinned: boolean): Promise<void> {
  return route.withShell((shell) => install.setPinned(shell, pinned, { installDir: route.profile.installDir }));
}

export async function installedVersions(
  route: Route,
): Promise<{ current?: string; previous?: string; pinned: boolean }> {
  const { installDir } = route.profile;
  const { current, previous, pinned } = await route.withShell((shell) => probe(shell, { installDir }));
  return { current: current?.version, previous: previous?.version, pinned };
}

export async function uninstall(
  route: Route,
  request: { purge?: boolean; confirm: install.Confirm },
): Promise<install.Uninstalled> {
  const { installDir, store, key } = route.profile;
  const result = await route.withShell((shell) => install.uninstall(shell, { ...request, installDir }));
  // Purging removes the pairing from the host too. Otherwise the record is kept, as it says where the data is.
  if (request.purge) store.forget(key);
  return result;
}

async function replaceServer(
  route: Route,
  change: (shell: HostShell) => Promise<install.VersionChange>,
): Promise<install.VersionChange> {
  const result = await route.withShell(change);
  await route.profile.remember(knownServerOf(result));
  return result;
}
