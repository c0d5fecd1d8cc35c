import { STEP_LABELS } from "#client/connection/progress.ts";
import type { InstallationView } from "#desktop/bridge/views.ts";
import { Route } from "#orchestrator/connection/route.ts";
import { HostProfile, knownServerOf } from "#orchestrator/hosts/host-profile.ts";
import type { HostShell } from "#orchestrator/install/host-shell.ts";
import { probe } from "#orchestrator/install/probe.ts";
import type { Installation } from "#orchestrator/install/provision.ts";
import * as install from "#orchestrator/install/upkeep.ts";
import { CLIENT_VERSION } from "#orchestrator/package/client-version.ts";
import type { Call } from "#protocol/wire/callee.ts";
import type { Host } from "./host.ts";

export async function describeInstallation(host: Host): Promise<InstallationView> {
  const { route } = host.readyRuntime.connection;
  const { installDir } = route.profile;
  const { current, previous, pinned } = await route.withShell((shell) => probe(shell, { installDir }));
  return { clientVersion: CLIENT_VERSION, current: current?.version, previous: previous?.version, pinned };
}

export async function setPinned(host: Host, pinned: boolean): Promise<void> {
  const { route } = host.readyRuntime.connection;
  await route.withShell((shell) => install.setPinned(shell, pinned, { installDir: route.profile.installDir }));
}

export async function upgrade(host: Host, call: Call): Promise<string> {
  const { changed, status } = await replaceServer(host, call, (shell, { installDir, paths }) =>
    install.upgrade(shell, {
      installDir,
      cache: paths.cache,
      report: ({ step }) => call.progress({ label: STEP_LABELS[step] }),
    }),
  );
  return changed ? `Upgraded to ${status.version}.` : `The host already has this build of ${status.version}.`;
}

export async function rollback(host: Host, call: Call): Promise<string> {
  const { status } = await replaceServer(host, call, (shell, { installDir }) =>
    install.rollback(shell, { installDir, confirm: confirming(host, call) }),
  );
  return `Went back to ${status.version}, and pinned it.`;
}

export async function restart(host: Host, call: Call): Promise<string> {
  await replaceServer(host, call, (shell, { installDir }) => install.restart(shell, { installDir }));
  return "The server was restarted.";
}

export function uninstall(host: Host, purge: boolean, call: Call): Promise<string> {
  return onOwnLogin(host, call, async (shell, { installDir, store, key }) => {
    const confirm = async (question: string) => {
      await confirming(host, call)(question);
      // A connection that saw its server go would install it again.
      await host.disconnect();
    };
    const { removed, kept } = await install.uninstall(shell, { installDir, purge, confirm });
    if (purge) store.forget(key);
    if (!removed) return "Nothing was installed.";
    return kept && !purge ? `Removed the server. Its data stays in ${kept}.` : "Removed the server.";
  });
}

type Task<Result> = (shell: HostShell, profile: HostProfile) => Promise<Result>;

async function replaceServer<Result extends Installation>(host: Host, call: Call, task: Task<Result>): Promise<Result> {
  const installation = await onOwnLogin(host, call, async (shell, profile) => {
    const result = await task(shell, profile);
    await profile.remember(knownServerOf(result));
    return result;
  });
  host.resume();
  for (const warning of installation.warnings) host.notice(warning);
  return installation;
}

async function onOwnLogin<Result>(host: Host, call: Call, task: Task<Result>): Promise<Result> {
  await using route = await ownLogin(host, call);
  return await route.withShell((shell) => task(shell, route.profile));
}

/** The connection gives its own login up when the server goes away, which would cut the work short. */
export async function ownLogin(host: Host, { signal }: Call): Promise<Route> {
  // A live connection's place has the password, which saves asking again.
  const profile =
    host.view.phase === "ready"
      ? host.runtime.connection.route.profile
      : await HostProfile.resolve(host.view.id, host.settings(signal));
  return await Route.open(profile, { ownLogin: true });
}

export function confirming(host: Host, { signal }: Call): install.Confirm {
  return async (text) => {
    await host.ask({ type: "confirm", host: host.view.id, text }, signal);
  };
}
