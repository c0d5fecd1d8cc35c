import type { filesArea } from "#protocol/contract/files.ts";
import type { Feature, ServerContext } from "../context.ts";

export function filesFeature(_context: ServerContext): Feature<typeof filesArea> {
  return { handlers: {}, collections: {} };
}
