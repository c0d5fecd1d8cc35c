import type { workspacesArea } from "#protocol/contract/workspaces.ts";
import type { Feature, ServerContext } from "../context.ts";

export function workspacesFeature(_context: ServerContext): Feature<typeof workspacesArea> {
  return { handlers: {}, collections: {} };
}
