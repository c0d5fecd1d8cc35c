import type { ErrorTable } from "./kind.ts";

export const wslErrors = {
  wsl_missing: {
    meaning: "WSL is not installed on this machine.",
    next: "On Windows, run `wsl --install` in an administrator terminal and restart.",
  },
  wsl_no_distro: {
    meaning: "WSL has no distro to work in.",
    next: "Install one with `wsl --install Ubuntu`. `wsl --list --online` shows the others.",
  },
  wsl_distro_not_found: {
    meaning: "WSL has no distro of that name.",
    next: "Run `vibex hosts` for the names, and give one as wsl:NAME.",
  },
  wsl_user_not_found: {
    meaning: "The distro has no user of that name.",
    next: "Name one of its users, or give wsl:DISTRO alone for its default user.",
  },
  wsl_virtualization_off: {
    meaning: "WSL cannot start its virtual machine, because virtualization is off.",
    next:
      "Run `wsl --install --no-distribution` in an administrator terminal, turn on virtualization in the firmware " +
      "settings, and restart.",
  },
  wsl_blocked: {
    meaning: "A policy of this machine does not let this account use WSL, or this version of it.",
    next: "Run as an ordinary user, with a WSL 2 distro. If it still fails, ask whoever manages the machine.",
  },
  wsl_hung: {
    meaning: "WSL does not answer.",
    next: "Run `wsl --shutdown` and try again. That stops every distro and all that runs in them.",
  },
  wsl_disk: {
    meaning: "WSL cannot use the distro's disk: it is full, damaged or held by another program.",
    next: "Free space on the Windows drive and close whatever has the distro's .vhdx file open, then try again.",
  },
  wsl_stopped: {
    meaning: "The distro is stopped, and its terminals and agents ended with it.",
    next: "Connect again to start it.",
  },
  wsl_failed: {
    meaning: "wsl.exe failed.",
    next: "Check that `wsl` opens a shell. If WSL is not installed yet, run `wsl --install`; otherwise try `wsl --update`.",
  },
  wsl_path_outside: {
    meaning: "The distro cannot reach that Windows path.",
    next: "Give a Linux path, a path on a drive that the distro has mounted, or one in its own \\\\wsl.localhost folder.",
  },
} satisfies ErrorTable;
