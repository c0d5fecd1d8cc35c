import type { ErrorTable } from "./kind.ts";

export const runtimeErrors = {
  internal: {
    meaning: "Something failed that should not have.",
    next: "Run `vibex doctor --bundle` for this host and attach the report to a bug report.",
  },
  cancelled: { meaning: "The operation was cancelled.", next: "Run it again if you still want it." },
  answer_needed: {
    meaning: "A question needs an answer, and there is no terminal to ask on.",
    next: "Run the command in a terminal.",
  },
  invalid_input: { meaning: "A value is missing or not of the right form.", next: "Correct it and try again." },
  disk_full: {
    meaning: "A disk or a quota is full.",
    next: "Free some space and try again. Nothing was overwritten.",
  },
  connection_lost: {
    meaning: "The connection to the server ended.",
    next: "Try again. Terminals and agents on the host go on meanwhile.",
    retryable: true,
  },
  server_unresponsive: {
    meaning: "The server, or the link to it, has stopped answering.",
    next: "Check the network and the host's load. `vibex doctor` shows which of them is at fault.",
    retryable: true,
  },
  server_stopped: { meaning: "The server was stopped.", next: "Run `vibex connect` for this host to start it again." },
  server_already_running: {
    meaning: "Another server is already using this data.",
    next: "Connect to that one, or end it with `vibex stop`.",
  },
  server_identity_mismatch: {
    meaning: "What answered could not prove that it is this host's server.",
    next: "Connect again. If it keeps happening, check what else is listening on the tunnel's port.",
  },
  protocol_mismatch: {
    meaning: "The client and the server have no protocol revision in common.",
    next: "Update the older of the two.",
  },
  not_paired: {
    meaning: "The server does not know this device.",
    next: "Run `vibex connect` for this host, which pairs over the link.",
  },
  pairing_code_invalid: {
    meaning: "The pairing code is wrong, has expired or has been used.",
    next: "Get a new one with `vibex device pair`. A code works once, within five minutes.",
  },
  device_revoked: {
    meaning: "This device's access to the runtime was revoked.",
    next: "To pair it again, run `vibex connect --pair` for this host.",
  },
  permission_denied: {
    meaning: "This device's permission level does not allow that.",
    next: "Use a full-control device, or pair this one again with a higher level.",
  },
  hello_required: {
    meaning: "The connection did not prove its identity first, or in time.",
    next: "Connect with a Vibex client.",
    retryable: true,
  },
  frame_malformed: {
    meaning: "A frame did not follow Remote v2, so the connection was closed.",
    next: "Connect again with a Vibex client. If one sent this, report it with `vibex doctor --bundle`.",
  },
  frame_too_large: {
    meaning: "A frame or a message was over its size limit.",
    next: "Send less at once. Large data belongs on a stream.",
  },
  method_unknown: {
    meaning: "The server does not have that method.",
    next: "Run `vibex upgrade` for this host.",
  },
  too_busy: { meaning: "A limit on simultaneous work was reached.", next: "Let some finish first.", retryable: true },
  stream_overrun: {
    meaning: "A stream's reader fell too far behind.",
    next: "Attach again.",
    retryable: true,
  },
  deadline_exceeded: {
    meaning: "The operation did not finish in time.",
    next: "Check the host's load, and whether the change took effect, before you try again.",
  },
  outcome_unknown: {
    meaning: "The server stopped in the middle of this change, which may or may not have happened.",
    next: "Look at the present state, and make the change again if it is missing.",
  },
  data_too_new: {
    meaning: "The data was written by a newer version, and has been left untouched.",
    next: "Update Vibex Remote.",
  },
  data_damaged: {
    meaning: "Stored data cannot be read, and has been left untouched.",
    next: "Restore a backup with `vibex restore`, or move the file away to start afresh.",
  },
  keeper_unavailable: {
    meaning: "The keeper, which holds terminals, agents and commands, could not be started or has just exited.",
    next: "Try again, and see `vibex logs`.",
    retryable: true,
  },
  keeper_unresponsive: {
    meaning: "A keeper is running but does not answer, so the terminals and agents that it holds cannot be reached.",
    next: "If it was stopped, `kill -CONT` its process on the host. `vibex stop` ends it, with all work. New work is not affected.",
    retryable: true,
  },
  keeper_outdated: {
    meaning: "That terminal or agent runs on an earlier build, which cannot do this.",
    next: "Restart the terminal, or close and resume the agent. It then runs on the current build.",
  },
  over_budget: {
    meaning: "A program's output took more time or memory to read than it is allowed.",
    next: "Nothing is needed. The program goes on, and its screen or timeline says what was left out.",
  },
  host_limit: {
    meaning: "The host has run out of open files, processes or memory for this account.",
    next: "End some work, or raise the limit: see `ulimit -a`. A new limit applies after `vibex stop`.",
    retryable: true,
  },
  data_read_only: {
    meaning: "The server cannot write to its own folder on the host.",
    next: "Log in with ssh and make it writable again, with `chmod -R u+w` or by remounting its disk. Running work goes on.",
  },
  command_not_found: {
    meaning: "The host has no such program.",
    next: "Check the name, and that it is on the PATH of your login shell on the host.",
  },
  command_not_runnable: {
    meaning: "The program is there, but cannot be run.",
    next: "Check its execute permission, and the interpreter on its first line.",
  },
  command_lost: {
    meaning:
      "A command run by `exec` was lost: the host restarted, its keeper was killed, or the link was down for too long.",
    next: "Check what it had done before you run it again. `vibex term new` runs work that needs no client.",
  },
  folder_missing: { meaning: "The folder to work in is not there.", next: "Check the path, or create the folder." },
  terminal_not_found: { meaning: "No terminal has that name or id.", next: "See `vibex term list`." },
  terminal_exists: {
    meaning: "The workspace already has a terminal of that name.",
    next: "Choose another name, or end that one with `vibex term kill`.",
  },
  terminal_ambiguous: {
    meaning: "Several workspaces have a terminal of that name.",
    next: "Add --workspace, or use the terminal's id.",
  },
  terminal_stale: {
    meaning: "The terminal's process was lost, as happens when the host restarts.",
    next: "`vibex term restart` opens a new shell in its last folder.",
  },
  terminal_exited: { meaning: "The terminal's program has ended.", next: "`vibex term restart` starts it again." },
  terminal_restarted: {
    meaning: "The terminal was restarted, so input meant for its earlier process was refused.",
    next: "Look at its screen, then type again.",
  },
  terminal_limit: { meaning: "The host cannot open another terminal.", next: "End some with `vibex term kill`." },
} satisfies ErrorTable;
