import { PROTOCOL_RANGE } from "#protocol/session/version.ts";
import type { Target } from "#tunnels/target.ts";
import { Route } from "../connection/route.ts";
import { HostProfile, type HostSettings } from "../hosts/host-profile.ts";
import { CLIENT_VERSION } from "../package/client-version.ts";
import { CHECK_NAMES, type Check, type Diagnosis } from "./check.ts";
import { examineHost } from "./examine-host.ts";
import { examineServer } from "./examine-server.ts";
import { Findings } from "./findings.ts";

export interface DiagnoseOptions {
  /** Called as each check finishes. */
  readonly onCheck?: (check: Check) => void;
  readonly signal?: AbortSignal;
}

/**
 * Goes through the steps of connecting, on a login of its own. It installs, starts and pairs nothing.
 * The target is given as a function, so that one which cannot be parsed fails the first check.
 */
export async function diagnose(
  target: () => Target,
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

async function examine(findings: Findings, target: () => Target, settings: HostSettings): Promise<void> {
  const { facts, signal } = findings;
  const profile = await findings.check("settings", async () => {
    const value = await HostProfile.resolve(target(), settings);
    facts.target = value.target.kind;
    return { value, text: await value.target.describe(value.linkOptions) };
  });
  if (!profile) return;

  const isStoreSound = await findings.check("client", () => {
    profile.store.identity();
    return { value: true, text: `Vibex Remote ${CLIENT_VERSION} ${profile.record ? "knows" : "is new to"} this host.` };
  });
  // The remaining checks need the store, which says which install folder to look in.
  if (!isStoreSound) return;

  await using route = await findings.check("login", async () => {
    const value = await Route.open(profile, { ownLogin: true, onlyIfRunning: true, signal });
    facts.link = value.linkKind;
    return { value, text: profile.target.provider.loginDescriptions[value.linkKind] ?? "Logged in." };
  });
  if (!route) return;

  const host = await examineHost(findings, route);
  if (host) await examineServer(findings, route, host);
}
