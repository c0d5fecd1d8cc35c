import type { gitArea } from "#protocol/contract/git.ts";
import type { Feature, ServerContext } from "../context.ts";

export function gitFeature(_context: ServerContext): Feature<typeof gitArea> {
  return { handlers: {}, collections: {} };
}
