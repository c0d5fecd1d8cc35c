import type { ErrorTable } from "./kind.ts";

export const installErrors = {
  not_installed: {
    meaning: "The host has no vibex-server.",
    next: "Run `vibex connect` for this host to install it.",
  },
  server_stopped: {
    meaning: "vibex-server is installed on the host, but is not running.",
    next: "Run `vibex connect` for this host to start it.",
  },
  command_not_run: {
    meaning: "The host accepted the login, but did not run the command.",
    next: "Check that `ssh HOST sh -c true` works. Look for a ForceCommand, a nologin shell, or an `exec` or `exit` in the account's startup files.",
  },
  shell_taken_over: {
    meaning: "The host accepted the login, but sh never answered.",
    next: "A startup file (~/.bashrc, ~/.zshenv, ~/.cshrc, config.fish) or a ForceCommand probably waits for input or starts another program. Have it do so only in interactive shells.",
  },
  command_killed: {
    meaning: "Something on the host killed a vibex-server command.",
    next: "Try again. If it happens again, check whether the host is out of memory.",
    retryable: true,
  },
  host_stalled: {
    meaning: "The host stopped making progress.",
    next: "Check the host's load and its disks, especially a home folder on the network, and try again.",
    retryable: true,
  },
  platform_unsupported: {
    meaning: "No server is built for the host's system and processor.",
    next: "Use a host with Linux or macOS, on x64 or arm64.",
  },
  tool_missing: {
    meaning: "The host lacks a basic command that installing needs.",
    next: "Install it with the host's package manager. BusyBox has them all.",
  },
  install_dir_unusable: {
    meaning: "The install folder on the host cannot be written to, cannot run programs, or holds something else.",
    next: "Choose another folder with `vibex connect HOST --install-dir DIR`.",
  },
  layout_too_new: {
    meaning: "A newer Vibex Remote has arranged the install folder in a way that this one does not know.",
    next: "Update Vibex Remote on this computer.",
  },
  upload_damaged: {
    meaning: "A layer did not unpack on the host, or arrived with the wrong checksum.",
    next: "Try again. If it fails again, check the host's tar and gzip, and its disk.",
  },
  runtime_unusable: {
    meaning: "The server's Node cannot run, or cannot open a terminal or a database, on this host.",
    next: "The host needs Linux 4.18 or macOS 13.5 or newer, and /dev/pts mounted. The detail shows what failed.",
  },
  install_damaged: {
    meaning: "Files of the installed server are missing, and this client does not have that version to repair it with.",
    next: "Connect from a client of that version, or run `vibex upgrade HOST --force` to install this client's.",
  },
  server_start_failed: {
    meaning: "The server or the keeper stopped while it was starting.",
    next: "See `vibex logs` for this host.",
  },
  server_stalled: {
    meaning: "A server is running on the host, but does not answer.",
    next: "Check the host's load, and whether the process is suspended. Ending it by its process id ends no terminal.",
    retryable: true,
  },
  lock_unavailable: {
    meaning: "The lock that prevents concurrent starts and upgrades cannot be created on the host.",
    next: "Check that the install folder is writable and that its file system supports locks, or choose another with `--install-dir`.",
  },
  lock_held: {
    meaning: "Another start or upgrade on the host has been under way for minutes.",
    next: "Wait for it, or end that vibex-server process: that releases the lock.",
    retryable: true,
  },
  upgrade_failed: {
    meaning: "The new version did not start, so the host stays on the version it had, with its data as it was.",
    next: "See the detail and `vibex logs`. `vibex upgrade` tries again.",
  },
  downgrade_refused: {
    meaning: "The host runs a newer version than the one offered.",
    next: "Use `vibex rollback` to go back to the previous version, or add --force.",
  },
  no_previous_version: {
    meaning: "The host has no earlier version to go back to.",
    next: "Install the version you want with `vibex upgrade HOST --bundle DIR --force`.",
  },
  rollback_loses_data: {
    meaning: "The previous version cannot read what the current one has stored.",
    next: "Confirm `vibex rollback` to go back to the data as it was at the upgrade. A copy of today's data stays on the host.",
  },
} satisfies ErrorTable;
