import type { transferArea } from "#protocol/contract/transfer.ts";
import type { Feature, ServerContext } from "../context.ts";

export function transferFeature(_context: ServerContext): Feature<typeof transferArea> {
  return { handlers: {}, collections: {} };
}
