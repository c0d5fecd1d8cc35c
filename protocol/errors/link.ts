import type { ErrorTable } from "./kind.ts";

export const linkErrors = {
  host_unreachable: {
    meaning: "The host did not answer on its SSH port.",
    next: "Check that the host is up and that plain ssh reaches it.",
    retryable: true,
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
  target_invalid: {
    meaning: "The target is not a host name that can be used.",
    next: "Give an ssh_config alias, [user@]host[:port], wsl:DISTRO or local.",
  },
} satisfies ErrorTable;
