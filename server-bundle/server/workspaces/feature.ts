import { workspacesArea } from "#protocol/contract/workspaces.ts";
import { VibexError } from "#protocol/errors.ts";
import type { Feature, ServerContext } from "../context.ts";

type Implemented = Feature<typeof workspacesArea>;

export function workspacesFeature(_context: ServerContext): Implemented {
  const refuse = (): never => {
    throw new VibexError("method_unknown");
  };
  const names = Object.keys({ ...workspacesArea.methods, ...workspacesArea.attachments });
  const handlers = Object.fromEntries(names.map((name) => [name, refuse]));
  return {
    handlers: handlers as Record<keyof Implemented["handlers"], typeof refuse>,
    collections: { projects: () => [], workspaces: () => [], notebooks: () => [] },
  };
}
