import { realpathSync } from "node:fs";
import type { Workspace } from "#protocol/contract/workspaces.ts";
import { isWithin } from "../../../host/paths.ts";
import type { CallContext, ServerContext } from "../context.ts";
import { requirePermission } from "../dispatch.ts";

/**
 * Finds a workspace whose files this device may read. A folder that contains the home folder or the server's state
 * needs full control, because the keys in those would give full control. That can be a project too, if the home folder
 * is a repository.
 */
export function readableWorkspace(
  { workspaces, environment, layout }: ServerContext,
  reference: string | undefined,
  { device }: CallContext,
): Workspace {
  const workspace = workspaces.findPresent(reference);
  if (device.permission === "full-control") return workspace;
  const root = realpathSync(workspace.path);
  if ([environment.home, layout.stateDir].some((folder) => isWithin(root, realpathSync(folder)))) {
    requirePermission(device, "full-control", "Reading a folder that holds the account's keys");
  }
  return workspace;
}
