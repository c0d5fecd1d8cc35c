import { realpathSync } from "node:fs";
import type { Workspace } from "#protocol/contract/workspaces.ts";
import { isWithin } from "../../../host/paths.ts";
import type { CallContext, ServerContext } from "../context.ts";
import { requirePermission } from "../dispatch.ts";

/**
 * A workspace whose files this device may read. Whoever reads the account's keys, or the server's, can get full
 * control, and a project holds them too when the home folder is a repository.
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
