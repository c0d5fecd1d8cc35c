/**
 * What the user can do about an error, as data, so that each view can word it for its own controls.
 * The id is the error's code where the code's usual advice applies, and otherwise one of those below.
 */
export interface Remedy<Id extends string = string> {
  readonly id: Id;
  readonly args?: RemedyArguments;
}

export type RemedyArguments = Readonly<Record<string, string | undefined>>;
export type RemedyWording = string | ((args: RemedyArguments) => string);

/** Remedies other than a code's usual one, in the command line's words. Those words are also an error's `next`. */
export const specialRemedies = {
  choose_backup_file: "Give a file that `vibex backup` wrote. Nothing was changed.",
  name_distro: "Give wsl:, wsl:DISTRO or wsl:USER@DISTRO. `vibex hosts` lists the distros.",
  start_another_agent: "Start another with `vibex agent new`. This session's timeline stays.",
  resume_agent: "Run `vibex agent resume`.",
  import_existing_repository: "Give another path. If that is the repository, import it with `vibex project add`.",
  name_project_workspace: "Name a project's workspace. See `vibex workspace list`.",
  name_branch: "Add --branch.",
  keep_worktree: "Leave out --with-worktree.",
  remove_worktree_by_hand: "Leave out --with-worktree, and remove the folder yourself.",
  relocate_project: "Give its new root to `vibex workspace relocate`, or forget it with `vibex project remove`.",
  import_repository: "Import a repository with `vibex project add`, and make a workspace on it.",
  choose_remote: "Choose one with --remote.",
  see_git_status: "See `vibex git status`.",
  remake_worktree_in_distro:
    "Use one Git for each repository: remove the worktree in Windows, and make it here with `vibex workspace new --branch`.",
  upgrade_then_restore:
    "Update Vibex Remote, run `vibex upgrade` for this host, and restore again. Nothing was changed.",
  replace_lost_agent: "This agent cannot resume a conversation. Start another with `vibex agent new`.",
  check_host_load: "The link works, so check the host's load, and see `vibex logs`. `vibex restart` ends no terminal.",
  free_sign_in_port: "End what listens there, or sign in another way with --method.",
  upgrade_server: "Update the server: run `vibex upgrade` for this host.",
  restore_another_backup: ({ kept }) =>
    `See \`vibex logs\`, or restore another backup.${kept ? ` The data from before is in ${kept}.` : ""}`,
} satisfies Record<string, RemedyWording>;

export type SpecialRemedyId = keyof typeof specialRemedies;

/** The text of a remedy. Undefined if `wordings` has none for it, as with a remedy from a newer peer. */
export function remedyText(
  wordings: Partial<Record<string, RemedyWording>>,
  { id, args = {} }: Remedy,
): string | undefined {
  const wording = Object.hasOwn(wordings, id) ? wordings[id] : undefined;
  return typeof wording === "function" ? wording(args) : wording;
}
