import { gitArea } from "#protocol/contract/git.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Feature, ServerContext } from "../context.ts";

type Implemented = Feature<typeof gitArea>;

export function gitFeature(_context: ServerContext): Implemented {
  const refuse = (): never => {
    throw new VibexError("method_unknown");
  };
  const names = Object.keys({ ...gitArea.methods, ...gitArea.attachments });
  const handlers = Object.fromEntries(names.map((name) => [name, refuse]));
  return { handlers: handlers as Record<keyof Implemented["handlers"], typeof refuse>, collections: {} };
}
