import { STEP_LABELS } from "#client/connection/progress.ts";
import type { InstallationView } from "#desktop/bridge/views.ts";
import { Route } from "#orchestrator/connection/route.ts";
import { HostProfile } from "#orchestrator/hosts/host-profile.ts";
import * as server from "#orchestrator/hosts/manage-server.ts";
import type { Confirm, VersionChange } from "#orchestrator/install/upkeep.ts";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import type { Call } from "#protocol/wire/callee.ts";
import type { Host } from "./host.ts";

export async function describeInstallation(host: Host): Promise<InstallationView> {
  return { clientVersion: CLIENT_VERSION, ...(await server.installedVersions(host.readyRuntime.login.route)) };
}

export function setPinned(host: Host, pinned: boolean): Promise<void> {
  return server.setPinned(host.readyRuntime.login.route, pinned);
}

export async function upgrade(host: Host, call: Call): Promise<string> {
  const { changed, status } = await replaceServer(host, call, (route) =>
    server.upgrade(route, { report: ({ step }) => call.progress({ label: STEP_LABELS[step] }) }),
  );
  return changed ? `Upgraded to ${status.version}.` : `The host already has this build of ${status.version}.`;
}

export async function rollback(host: Host, call: Call): Promise<string> {
  const { status } = await replaceServer(host, call, (route) => server.rollback(route, confirmInWindow(host, call)));
  return `Went back to ${status.version}, and pinned it.`;
}

export async function restart(host: Host, call: Call): Promise<string> {
  await replaceServer(host, call, server.restart);
  return "The server was restarted.";
}

export async function uninstall(host: Host, purge: boolean, call: Call): Promise<string> {
  const confirm = async (question: string) => {
    await confirmInWindow(host, call)(question);
    // If the app stayed connected, it would find the server gone and install it again.
    await host.disconnect();
  };
  await using route = await separateLogin(host, call);
  const { removed, kept } = await server.uninstall(route, { purge, confirm });
  if (!removed) return "Nothing was installed.";
  return kept && !purge ? `Removed the server. Its data stays in ${kept}.` : "Removed the server.";
}

/**
 * Opens a second login. The app's own connection may close its login when the server stops, which would interrupt the
 * work.
 */
export async function separateLogin(host: Host, { signal }: Call): Promise<Route> {
  // A live connection's profile has the password, so the user is not asked again.
  const profile =
    host.view.phase === "ready"
      ? host.runtime.login.route.profile
      : await HostProfile.resolve(host.target, host.settings(signal));
  return await Route.open(profile, { ownLogin: true });
}

export function confirmInWindow(host: Host, { signal }: Call): Confirm {
  return async (text) => {
    await host.ask({ type: "confirm", host: host.view.id, text }, signal);
  };
}

async function replaceServer(
  host: Host,
  call: Call,
  change: (route: Route) => Promise<VersionChange>,
): Promise<VersionChange> {
  await using route = await separateLogin(host, call);
  const result = await change(route);
  host.resume();
  for (const warning of result.warnings) host.notice(warning);
  return result;
}
