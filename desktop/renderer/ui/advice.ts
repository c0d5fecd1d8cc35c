import type { ErrorCode, ErrorShape } from "#protocol/errors.ts";

const NAMES_A_COMMAND = /`vibex |[ `]--[a-z]/;
const CHECK = "Run the checks on the host's page.";
const REPORT = "Run the checks on the host's page, and attach their report to a bug report.";
const READ_LOG = "Copy diagnostics, on the host's page, has the server's log.";
const REMOVED = "Another window or device may have removed it.";

const IN_THE_APP: Readonly<Record<string, string>> = {
  internal: REPORT,
  frame_malformed: REPORT,
  socket_unavailable: CHECK,
  server_unresponsive: `Check the network and the host's load. ${CHECK}`,
  host_unknown: "Check the spelling and your network or VPN.",
  not_installed: "Connect again to install it.",
  server_stopped: "Connect again to start it.",
  not_paired: "Connect again, which pairs over the link.",
  device_revoked: "Pair it again from the host's page.",
  method_unknown: "Upgrade the server from the host's page.",
  server_start_failed: "Run the checks on the host's page. Their report has the server's log.",
  keeper_unavailable: `Try again. ${READ_LOG}`,
  keeper_unresponsive:
    "New work is not affected. In a new terminal, `kill -CONT` that process if it was stopped, or `kill -KILL` it to end what it holds.",
  upgrade_failed: `See the detail. ${READ_LOG}`,
  downgrade_refused: "Update the app, or roll the server back from the host's page.",
  terminal_not_found: REMOVED,
  terminal_exists: "Choose another name.",
  terminal_limit: "End some that you no longer need.",
  project_not_found: REMOVED,
  workspace_not_found: REMOVED,
  workspace_inactive: "Reopen it from its menu in the sidebar.",
  workspace_missing: "Open it to say where it went, or delete it from its menu in the sidebar.",
  workspace_in_use: "Finish or commit what is listed first.",
  git_diverged: "Pull and merge, or pull and rebase, from the Git panel's menu. Then push.",
  git_conflicts: "Edit and stage them, then continue in the Git panel, or abort there to go back.",
  port_closed: "Start the program. The forward stays open meanwhile.",
  agent_not_found: REMOVED,
  agent_exists: "Choose another name.",
  agent_not_installed: "Install it on the host. Its preset in Settings shows how.",
  agent_signed_out: "Sign in from its tab, or give its preset a provider profile that has a key.",
  agent_exited: "Read what it printed, then resume it.",
  agent_stale: "Resume it. No prompt is sent again unless you send it.",
  agent_closed: "Resume it, or start another.",
  agent_flooded: "Resume it, and ask for less at once.",
  agent_needs_full_access: "Give the session full access.",
  request_answered: "Its timeline shows what became of it.",
  preset_not_found: "See the presets in Settings.",
  provider_not_found: "See the providers in Settings.",
} satisfies Partial<Record<ErrorCode, string>>;

/** What to do about an error. Its own advice is written for the command line, and gives way where the app has a control. */
export function adviceFor({ code, next }: Pick<ErrorShape, "code" | "next">): string {
  return NAMES_A_COMMAND.test(next) ? (IN_THE_APP[code] ?? next) : next;
}
