import type { Algorithms } from "ssh2";
import { expandPath, splitPaths } from "../paths.ts";
import type { Settings } from "../settings.ts";
import { offeredAlgorithms } from "./algorithms.ts";
import { findIdentities, type Identities } from "./identities.ts";
import { type KnownHost, lookUpKnownHost } from "./known-hosts.ts";
import { NeedsSystemSsh } from "./needs-system-ssh.ts";

/** All that a login needs from this machine, gathered before ssh2 is loaded or the host is contacted. */
export interface LoginPlan {
  readonly settings: Settings;
  readonly hostname: string;
  readonly port: number;
  readonly user: string;
  readonly knownHost: KnownHost;
  readonly algorithms: Algorithms;
  readonly identities: Identities;
}

/** Options that the built-in client implements. */
const IMPLEMENTED = `
  host hostname port user addressfamily bindaddress connecttimeout tcpkeepalive serveraliveinterval serveralivecountmax
  ciphers macs kexalgorithms hostkeyalgorithms pubkeyacceptedalgorithms pubkeyacceptedkeytypes requiredrsasize
  userknownhostsfile globalknownhostsfile hostkeyalias hashknownhosts stricthostkeychecking updatehostkeys
  identityfile identitiesonly identityagent addkeystoagent forwardagent preferredauthentications batchmode
  pubkeyauthentication passwordauthentication kbdinteractiveauthentication numberofpasswordprompts gssapiauthentication
  sendenv setenv loglevel`;

/** Options that do nothing in a session with no terminal, or that matter only together with an unsupported option. */
const HARMLESS = `
  requesttty remotecommand sessiontype stdinnull forkafterauthentication escapechar enableescapecommandline
  obscurekeystroketiming syslogfacility tag ignoreunknown usekeychain controlpersist
  forwardx11 forwardx11trusted forwardx11timeout xauthlocation exitonforwardfailure clearallforwardings gatewayports
  streamlocalbindmask streamlocalbindunlink permitremoteopen casignaturealgorithms securitykeyprovider
  gssapidelegatecredentials gssapitrustdns gssapikexalgorithms hostbasedacceptedalgorithms hostbasedkeytypes`;

const SUPPORTED = new Set(`${IMPLEMENTED} ${HARMLESS}`.trim().split(/\s+/));

export async function planLogin(settings: Settings, signal?: AbortSignal): Promise<LoginPlan> {
  const unsupported = settings.changed.filter((name) => !SUPPORTED.has(name));
  if (settings.get("updatehostkeys") === "ask") unsupported.push("updatehostkeys");
  if (settings.get("pubkeyauthentication") === "host-bound") unsupported.push("pubkeyauthentication");
  if (unsupported.length > 0) throw new NeedsSystemSsh(`its config sets ${unsupported.join(", ")}`);

  const expand = (path: string) => {
    const expanded = expandPath(path, settings);
    if (expanded === undefined) throw new NeedsSystemSsh(`only ssh can expand the path ${path}`);
    return expanded;
  };
  const files = (name: string) => splitPaths(settings.get(name) ?? "none").map(expand);
  const hostname = settings.get("hostname") ?? settings.alias;
  const port = Number(settings.get("port"));
  const name = settings.get("hostkeyalias") ?? (port === 22 ? hostname : `[${hostname}]:${port}`);
  const knownHost = lookUpKnownHost(name, files("userknownhostsfile"), files("globalknownhostsfile"));
  return {
    settings,
    hostname,
    port,
    user: settings.get("user") ?? "",
    knownHost,
    algorithms: offeredAlgorithms(settings, knownHost),
    identities: await findIdentities(settings, settings.all("identityfile").map(expand), signal),
  };
}
