import { type RemedyWording, remedyText, type SpecialRemedyId } from "#protocol/errors/remedies.ts";
import { type ErrorCode, type ErrorShape, VibexError } from "#protocol/errors.ts";

const CHECK = "Run the checks on the host's page.";
const REPORT = "Run the checks on the host's page, and attach their report to a bug report.";
const READ_LOG = "Copy diagnostics, on the host's page, has the server's log.";
const REMOVED = "Another window or device may have removed it.";

/** The app's wording of each remedy whose CLI wording tells the user to run a command. */
const IN_THE_APP: Partial<Record<ErrorCode, RemedyWording>> & Record<SpecialRemedyId, RemedyWording> = {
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
  choose_backup_file: "Choose another backup. Nothing was changed.",
  name_distro: "Give wsl:, wsl:DISTRO or wsl:USER@DISTRO, or choose a distro from the list.",
  start_another_agent: "Start another. This session's timeline stays.",
  resume_agent: "Resume it.",
  import_existing_repository: "Give another path. If that is the repository, add it as a project.",
  name_project_workspace: "Choose a project's workspace.",
  name_branch: "Name a new branch.",
  keep_worktree: "Delete the workspace without its worktree.",
  remove_worktree_by_hand: "Delete the workspace without its worktree, and remove the folder yourself.",
  relocate_project:
    "Open one of its workspaces to say where it went, or remove the project from its menu in the sidebar.",
  import_repository: "Add a repository as a project, and make a workspace on it.",
  choose_remote: "Push once from a terminal with `git push -u`, naming the remote.",
  see_git_status: "See the Git panel.",
  remake_worktree_in_distro:
    "Use one Git for each repository: remove the worktree in Windows, and make a new workspace for its branch here.",
  upgrade_then_restore:
    "Update the app, upgrade the server from the host's page, and restore again. Nothing was changed.",
  replace_lost_agent: "This agent cannot resume a conversation. Start another.",
  check_host_load: `The link works, so check the host's load. ${READ_LOG} Restarting the server ends no terminal.`,
  free_sign_in_port: "The sign-in needs exactly that port. End the program that has it, and open the link again.",
  upgrade_server: "Upgrade the server from the host's page.",
  restore_another_backup: ({ kept }) =>
    `${READ_LOG} Or restore another backup.${kept ? ` The data from before is in ${kept}.` : ""}`,
};

/** What to do about an error, in terms of the app's own controls where it has one for that. */
export function adviceFor(error: Pick<ErrorShape, "code" | "next" | "remedy">): string {
  // An error that version 0.1.0 stored or sent has no remedy. Rebuilding the error fills in its code's usual remedy.
  const { remedy, next } = VibexError.fromShape({ message: "", retryable: false, ...error });
  return (remedy && remedyText(IN_THE_APP, remedy)) ?? next;
}
