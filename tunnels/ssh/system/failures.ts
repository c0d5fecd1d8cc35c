import { printable } from "#node-common/printable.ts";
import { VibexError } from "#protocol/errors.ts";
import { hostKeyChanged } from "../host-key-verdicts.ts";
import type { Settings } from "../settings.ts";

// ssh exits with 255 for every failure, so its messages are matched instead. It never translates them.
const NETWORK_FAULT =
  /Connection (closed|reset|timed out|refused)|closed by remote host|Broken pipe|not responding|Received disconnect|Read from remote host|client_loop:|kex_exchange_identification|banner exchange/;
/** What ssh prints when its jump host or ProxyCommand has exited. */
const PROXY_GONE = /UNKNOWN port 65535|(kex|ssh)_exchange_identification/;
const FORWARD_FAILED = /remote port forwarding failed for listen|Could not request local forwarding/;

/** The error for an ssh that exited before its login was complete. */
export function loginFailure(stderr: string, settings: Settings, reconnecting = false): VibexError {
  const detail = printable(stderr).trim();
  const find = (pattern: RegExp) => pattern.exec(detail)?.slice(1) ?? [];
  const atJump = settings.isOn("proxyjump") && PROXY_GONE.test(detail);
  const hop = (name?: string) => (atJump ? `the jump host ${name ?? settings.get("proxyjump")}` : settings.alias);

  if (/REVOKED HOST KEY|revoked by file/.test(detail))
    return new VibexError(
      "host_key_revoked",
      `The key of ${hop(find(/host key for (\S+) is marked/)[0])} is revoked.`,
      { detail },
    );
  if (detail.includes("Host key verification failed")) {
    const [host] = find(/[Hh]ost key for (\S+) has changed/);
    const [keyType = "", fingerprint = ""] = find(/for the (\S+) key sent by the remote host is:?\s+(\S+?)\.?$/m);
    const [file = "", line] = find(/Offending \S+ key in (.*):(\d+)$/m);
    if (host) return hostKeyChanged({ host, keyType, fingerprint, file, line: Number(line) });
    const name = hop(find(/host key is known for (\S+)/)[0]);
    return new VibexError("host_key_untrusted", `The key of ${name} is not in known_hosts, and ssh may not ask.`, {
      detail,
    });
  }
  if (/Permission denied \(|Too many authentication failures/.test(detail)) {
    const [user = settings.get("user"), host] = find(/^(\S+)@(\S+): Permission denied/m);
    return new VibexError("login_refused", `The login as ${user} was refused by ${hop(host)}.`, { detail });
  }
  const [unknown] = find(/Could not resolve hostname (\S+):/);
  if (unknown)
    return new VibexError("host_unknown", `There is no ${atJump ? "jump " : ""}host named ${unknown}.`, {
      detail,
      retryable: reconnecting,
    });
  const [host, port] = find(/connect to host (\S+) port (\d+)/);
  if (host)
    return new VibexError("host_unreachable", `Cannot reach sshd on ${atJump ? hop(host) : host}, port ${port}.`, {
      detail,
    });
  if (/open failed: administratively prohibited/.test(detail)) {
    return new VibexError("proxy_failed", `Forwarding is not allowed by ${hop()}.`, {
      detail,
      next: "Ask its owner to allow TCP forwarding, or use a ProxyCommand.",
    });
  }
  if (/open failed: connect failed/.test(detail))
    return new VibexError("host_unreachable", `Cannot reach ${settings.alias} from ${hop()}.`, { detail });
  // We cannot tell whether the command failed because of the network. If it has worked before, that is the likely
  // cause.
  if (settings.isOn("proxycommand") && (PROXY_GONE.test(detail) || NETWORK_FAULT.test(detail)))
    return new VibexError("proxy_failed", `The ProxyCommand for ${settings.alias} ended early.`, {
      detail,
      retryable: reconnecting,
    });
  if (NETWORK_FAULT.test(detail) && !detail.includes("Unable to negotiate")) {
    const [peer] = find(/Connection (?:closed by|reset by|to) (?!UNKNOWN)(\S+) port/);
    const way = atJump && !peer ? `${settings.alias} through ${hop()}` : hop(peer);
    return new VibexError("host_unreachable", `The connection to ${way} broke during the login.`, { detail });
  }
  return new VibexError("ssh_failed", `ssh could not connect to ${settings.alias}.`, { detail });
}

/** The error for an ssh that logged in and then exited with 255. Undefined if 255 was the shell's own exit code. */
export function sessionFailure(stderr: string, settings: Settings, reconnecting = false): VibexError | undefined {
  const { alias } = settings;
  const detail = printable(withoutVerboseLines(stderr)).trim();
  // Without ExitOnForwardFailure these are only warnings. A reconnect retries, because the host may still hold the port
  // for the lost login.
  if (settings.isOn("exitonforwardfailure") && FORWARD_FAILED.test(detail))
    return new VibexError("ssh_failed", `A port forward in the ssh config for ${alias} failed.`, {
      detail,
      retryable: reconnecting,
    });
  const exitedCleanly = stderr.includes("Transferred: sent") && !NETWORK_FAULT.test(detail);
  // Match any channel number: a control socket and any forwards are numbered before the session.
  if (detail.includes("request failed on channel") || (exitedCleanly && /channel \d+: open failed/.test(detail)))
    return new VibexError("session_refused", `${alias} would not run a command.`, { detail });
  if (exitedCleanly) return undefined;
  return new VibexError("link_lost", `The connection to ${alias} ended.`, { detail });
}

/** Removes the lines that ssh prints only because we raise its log level to detect the login. */
export function withoutVerboseLines(stderr: string): string {
  return stderr.replace(
    /(debug1: |Transferred: sent \d|Bytes per second: sent \d|Authenticated (to|using) ).*\r*\n/g,
    "",
  );
}
