import type { upkeepArea } from "#protocol/contract/upkeep.ts";
import type { Feature, ServerContext } from "../context.ts";

export function upkeepFeature(_context: ServerContext): Feature<typeof upkeepArea> {
  return { handlers: {}, collections: {} };
}
