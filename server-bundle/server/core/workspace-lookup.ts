import type { Workspace } from "#protocol/contract/workspaces.ts";

/** The id and name of the built-in workspace in the account's home folder. */
export const HOME_WORKSPACE = "home";

/**
 * How features find the workspace that a request names. The workspaces feature implements it.
 * A reference is an id, a name or `project/name`. With no reference, each method gives the home workspace.
 */
export interface WorkspaceLookup {
  has(id: string): boolean;
  /** Finds a workspace in any state. */
  find(reference?: string): Workspace;
  /** For reading a workspace's files. Throws if its folder is missing. */
  findPresent(reference?: string): Workspace;
  /** For starting work in a workspace. Throws if its folder is missing or it is not active. */
  findActive(reference?: string): Workspace;
}
