import type { Link } from "../link.ts";
import { type LinkProvider, Target } from "../target.ts";

const NAME = "local";

export const localProvider: LinkProvider = {
  kind: "local",
  title: "No SSH needed",
  isThisMachine: true,
  claims: (text) => text === NAME,
  parse: () => new LocalTarget(),
  // A number between two colons is a port, so that text names an SSH host.
  splitPath: (text) => (/^local:(?!\d+:)/.test(text) ? { target: NAME, path: text.slice(NAME.length + 1) } : undefined),
  list: async () => (process.platform === "win32" ? [] : [{ name: NAME, key: NAME }]),
  loginDescriptions: { local: "None is needed." },
};

class LocalTarget extends Target {
  readonly kind = "local";

  get provider(): LinkProvider {
    return localProvider;
  }

  toString(): string {
    return NAME;
  }

  async open(): Promise<Link> {
    return (await import("./link.ts")).openLocalLink();
  }

  async describe(): Promise<string> {
    return "This computer.";
  }
}
