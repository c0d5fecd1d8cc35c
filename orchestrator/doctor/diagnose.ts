import { PROTOCOL_RANGE } from "#protocol/session/version.ts";
import { Route } from "../connection/route.ts";
import { HostProfile, type HostSettings } from "../hosts/host-profile.ts";
import { CLIENT_VERSION } from "../package/client-version.ts";
import { CHECK_NAMES, type Check, type Diagnosis } from "./check.ts";
import { examineHost } from "./examine-host.ts";
import { examineServer } from "./examine-server.ts";
import { Findings } from "./findings.ts";

export interface DiagnoseOptions {
  /** Told of each check as it is done. */
  readonly onCheck?: (check: Check) => void;
  readonly signal?: AbortSignal;
}

/** Goes through the steps of connecting, on a login of its own. It installs, starts and pairs nothing. */
export async function diagnose(
  target: string,
  settings: HostSettings,
  { onCheck, signal }: DiagnoseOptions = {},
): Promise<Diagnosis> {
  const findings = new Findings(onCheck, signal);
  Object.assign(findings.facts, {
    client: CLIENT_VERSION,
    "client platform": `${process.platform}-${process.arch}`,
    "client Node": process.versions.node,
    "client protocol": `${PROTOCOL_RANGE.min}-${PROTOCOL_RANGE.max}`,
  });
  await examine(findings, target, settings);
  const { checks, facts, log } = findings;
  for (const name of CHECK_NAMES.filter((wanted) => !checks.some((check) => check.name === wanted))) {
    findings.add({ name, outcome: "skipped", text: "It needs a step above." });
  }
  return { ok: checks.every(({ outcome }) => outcome !== "failed"), checks, facts, log };
}

async function examine(findings: Findings, target: string, settings: HostSettings): Promise<void> {
  const { facts, signal } = findings;
  const profile = await findings.check("settings", async () => {
    const value = await HostProfile.resolve(target, settings);
    facts.target = value.target.kind;
    return { value, text: await describeTarget(value) };
  });
  if (!profile) return;

  const isStoreSound = await findings.check("client", () => {
    profile.store.identity();
    return { value: true, text: `Vibex Remote ${CLIENT_VERSION} ${profile.record ? "knows" : "is new to"} this host.` };
  });
  // The store says which install folder to look in.
  if (!isStoreSound) return;

  await using route = await findings.check("login", async () => {
    // As a reconnect, so that a stopped distro is not started.
    const value = await Route.open(profile, { ownLogin: true, reconnecting: profile.target.kind === "wsl", signal });
    facts.link = value.linkKind;
    return { value, text: LINKS[value.linkKind] };
  });
  if (!route) return;

  const host = await examineHost(findings, route);
  if (host) await examineServer(findings, route, host);
}

const LINKS: Readonly<Record<Route["linkKind"], string>> = {
  ssh2: "Logged in with the built-in SSH client.",
  ssh: "Logged in with the system's ssh.",
  wsl: "The distro is running.",
  local: "None is needed.",
  shared: "Another Vibex process has logged in.",
};

async function describeTarget({ target, linkOptions }: HostProfile): Promise<string> {
  if (target.kind === "local") return "This computer.";
  if (target.kind === "wsl") return `The WSL distro ${target.distro}.`;
  const settings = await (await import("#tunnels/ssh/settings.ts")).resolveSettings(target, linkOptions);
  const proxy = settings.isOn("proxyjump")
    ? ", through a jump host"
    : settings.isOn("proxycommand")
      ? ", through a ProxyCommand"
      : "";
  return `${settings.get("user")}@${settings.get("hostname")}, port ${settings.get("port")}${proxy}.`;
}
