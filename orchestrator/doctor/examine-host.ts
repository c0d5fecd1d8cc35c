import compareVersions from "semver/functions/compare.js";
import type { ServerStatus } from "#protocol/contract/runtime.ts";
import { hasCode, VibexError } from "#protocol/errors.ts";
import type { CheckUp } from "#protocol/installation/check-up.ts";
import { keeperName, notAnswering, notableKeepers } from "#protocol/installation/keeper-status.ts";
import type { Route } from "../connection/route.ts";
import { type HostFacts, installablePlatform, probe } from "../install/probe.ts";
import { runServerCommand } from "../install/server-command.ts";
import { CLIENT_VERSION } from "../package/client-version.ts";
import type { Finding, Findings } from "./findings.ts";

const MB = 1e6;
/** With less free space than this, the database's next write may fail. */
const FULL_BYTES = 1 * MB;
/** An upgrade that brings a new Node needs about this much free space. */
const LOW_BYTES = 150 * MB;
const LOG_LINES = 200;

export interface RunningServer {
  readonly launcher: string;
  readonly status: ServerStatus;
}

/** Runs the checks that need only a shell on the host. Returns the server, if one is running. */
export async function examineHost(findings: Findings, route: Route): Promise<RunningServer | undefined> {
  const { facts, signal } = findings;
  const host = await findings.check("host", () =>
    route.withShell(async (shell) => {
      const value = await probe(shell, { installDir: route.profile.installDir, signal });
      facts["startup files print"] = shell.noise !== "";
      facts["host platform"] = installablePlatform(value);
      return { value, text: `${value.system}, with every command that installing needs.` };
    }),
  );
  const launcher = host && (await findings.check("install", () => describeInstall(findings, host)));
  if (!launcher) return undefined;
  const command = <Result>(...args: string[]) =>
    route.withShell((shell) => runServerCommand<Result>(shell, launcher, args, { signal }));

  await findings.check("self-test", async () => {
    await command("self-test");
    return { text: "A terminal, a database and a search work." };
  });
  const checkUp = await findings.check("disk", async () => {
    const value = await command<CheckUp>("check-up");
    const free = Math.floor(value.freeBytes / MB);
    facts["free MB"] = free;
    if (value.freeBytes < FULL_BYTES) throw new VibexError("disk_full", `The disk that holds ${host.root} is full.`);
    const next = value.freeBytes < LOW_BYTES ? "Free some space: an upgrade can need 150 MB." : undefined;
    return { value, text: `${free} MB are free.`, next };
  });
  if (checkUp) {
    await findings.check("data", () => {
      if (checkUp.dataProblem) throw VibexError.fromShape(checkUp.dataProblem);
      return { text: "The database is sound." };
    });
    await findings.check("logout", () =>
      checkUp.logoutWarning
        ? { text: "Work will not outlive the connection.", next: checkUp.logoutWarning }
        : { text: "Nothing was found that ends work at logout." },
    );
  }
  // Ignore a failure here: the self-test above has already reported a broken installation.
  findings.log = await command<string>("logs", "--lines", String(LOG_LINES)).catch(() => "");

  const server = await findings.check("server", async () => {
    try {
      const status = await command<ServerStatus>("status");
      Object.assign(facts, {
        "server protocol": `${status.protocol.min}-${status.protocol.max}`,
        "data format": status.schemaVersion,
        generation: status.generation,
        "running work": status.work.length,
      });
      return { value: { launcher, status }, text: `Running as process ${status.pids.server}.` };
    } catch (error) {
      if (!hasCode(error, "server_stopped")) throw error;
      const text = host.busy ? "Not running. Its terminals and agents are still held." : "Not running.";
      return { text, next: "`vibex connect` starts it." };
    }
  });
  if (server) await findings.check("keepers", () => describeKeepers(findings, server.status));
  return server;
}

function describeKeepers({ facts }: Findings, { keepers }: ServerStatus): Finding<never> {
  if (!keepers) return { text: "This version of the server does not report on its keeper." };
  const notable = notableKeepers(keepers);
  Object.assign(facts, {
    keepers: keepers.length,
    "keepers of other builds": keepers.filter((keeper) => keeper.isOtherBuild).length,
  });
  const silent = notable.filter(({ isAnswering }) => !isAnswering);
  if (silent.length > 0) {
    const message = silent.map((keeper) => notAnswering(keeper).message).join(" ");
    throw new VibexError("keeper_unresponsive", message, { detail: silent.flatMap(({ work }) => work).join("\n") });
  }
  const others = notable.map((keeper) => `${keeperName(keeper)} still runs ${keeper.work.join(", ")}.`);
  return { text: ["Every keeper answers.", ...others].join(" ") };
}

function describeInstall({ facts }: Findings, { current, root, pinned, failedVersion }: HostFacts): Finding<string> {
  if (!current) return { text: `Nothing is installed in ${root}.`, next: "`vibex connect` installs the server." };
  const { version, launcher: value, compat, whole } = current;
  Object.assign(facts, { server: version, "compat layer": compat, pinned });
  if (!whole) {
    throw new VibexError("install_damaged", `Files of version ${version} are missing from ${root}.`, {
      next: compareVersions(version, CLIENT_VERSION) <= 0 ? "`vibex connect` puts them back." : undefined,
    });
  }
  const text = `Version ${version} is in ${root}${pinned ? ", and pinned" : ""}.`;
  if (failedVersion) {
    const next = "See `vibex logs`. `vibex upgrade` tries again.";
    return { value, text: `${text} The upgrade to ${failedVersion} failed.`, next };
  }
  const isBehind = !pinned && compareVersions(version, CLIENT_VERSION) < 0;
  return { value, text, next: isBehind ? `The next connect upgrades it to ${CLIENT_VERSION}.` : undefined };
}
