import type { ServerContext } from "../../core/context.ts";
import type { Terminals } from "../terminals/terminals.ts";
import type { Workspaces } from "./workspaces.ts";

export interface WorkspacesContext extends ServerContext {
  readonly workspaces: Workspaces;
  /** Asked before a deletion, to find terminals that still use the folder. */
  readonly terminals: Terminals;
}
