import type { ErrorTable } from "./kind.ts";

export const linkErrors = {
  target_invalid: {
    meaning: "The target is not a host name that can be used.",
    next: "Give an ssh_config alias, [user@]host[:port], wsl:DISTRO or local.",
  },
  ssh_config_invalid: {
    meaning: "The ssh config cannot be read, or ssh rejects it.",
    next: "Correct the file and line that the message names. `ssh -G HOST` checks it.",
  },
  ssh_missing: {
    meaning: "This login needs OpenSSH's `ssh`, and there is none on PATH.",
    next: "Install the OpenSSH client. On Windows it is under Settings, System, Optional features.",
  },
  transport_unfit: {
    meaning: "The built-in SSH client was asked for, and it cannot honour this host's settings.",
    next: "Leave out --transport, and the system's ssh is used where it is needed.",
  },
  host_unknown: {
    meaning: "The host's name does not resolve to an address.",
    next: "Check the spelling and your network or VPN. `vibex hosts` lists the aliases in your ssh config.",
  },
  host_unreachable: {
    meaning: "The host did not answer on its SSH port.",
    next: "Check that the host is up and that plain ssh reaches it. For a host with no sshd, see `vibex bootstrap`.",
    retryable: true,
  },
  proxy_failed: {
    meaning: "The ProxyCommand ended before the login was complete.",
    next: "Run the ProxyCommand by hand, and fix what it reports.",
  },
  ssh_failed: {
    meaning: "SSH could not set up a session, for a reason other than the network, the host key or the login.",
    next: "Run `ssh -v HOST true` to see where it stops.",
  },
  host_key_untrusted: {
    meaning: "The host's key is not in known_hosts, and it was not accepted.",
    next: "Run `vibex connect` for this host in a terminal and check the fingerprint, or add the key to known_hosts.",
  },
  host_key_changed: {
    meaning: "The host's key differs from the one in known_hosts. It was reinstalled, or someone is posing as it.",
    next: "Ask the host's owner for its fingerprint. If the change is real, remove the old key with `ssh-keygen -R`.",
  },
  host_key_revoked: {
    meaning: "The host's key is marked as revoked.",
    next: "Do not connect. Ask the host's owner to replace the key.",
  },
  login_refused: {
    meaning: "The host refused the login.",
    next: "Check the user name, and that your key is in the account's authorized_keys. Then try plain ssh.",
  },
  session_refused: {
    meaning: "The host accepted the login but would not run a command.",
    next: "Check that `ssh HOST true` works. If not, ask the host's owner about MaxSessions and the account's limits.",
  },
  link_lost: {
    meaning: "The connection to the host broke.",
    next: "Try again. Work on the host goes on meanwhile.",
    retryable: true,
  },
  socket_unavailable: {
    meaning: "The link could not open a Unix socket on the host: nothing listens there, or sshd refuses to forward.",
    next: "Run `vibex doctor` for this host.",
    retryable: true,
  },
} satisfies ErrorTable;
