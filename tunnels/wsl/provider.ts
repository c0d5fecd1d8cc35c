import type { Link, LinkOptions } from "../link.ts";
import { type LinkProvider, splitUser, Target } from "../target.ts";

const PREFIX = /^wsl:/i;
const DISTRO = /^(?!-)[^\p{C}"/\\]+$/u;

/** Targets are `wsl:[[USER@]DISTRO]`. */
export const wslProvider: LinkProvider = {
  kind: "wsl",
  title: "WSL",
  claims: (text) => PREFIX.test(text),
  parse(text, refuse) {
    const { user, rest: distro } = splitUser(text.replace(PREFIX, ""), refuse);
    if (distro && !DISTRO.test(distro)) throw refuse("the distro name cannot be used");
    return new DistroTarget(distro || undefined, user);
  },
  splitPath(text, refuse) {
    if (!PREFIX.test(text)) return undefined;
    const colon = text.indexOf(":", "wsl:".length);
    if (colon < 0) throw refuse("Write wsl:DISTRO:PATH, or wsl::PATH for the default distro.");
    return { target: text.slice(0, colon), path: text.slice(colon + 1) };
  },
  async list() {
    const distros = await (await import("./distros.ts")).listDistros();
    return distros.map((distro) => ({
      name: `wsl:${distro.name}`,
      key: new DistroTarget(distro.name).key,
      kindLabel: distro.version ? `wsl ${distro.version}` : undefined,
      state: distro.state,
      isDefault: distro.isDefault,
      fields: { distro },
    }));
  },
  loginDescriptions: { wsl: "The distro is running." },
};

class DistroTarget extends Target {
  readonly kind = "wsl";
  /** Absent for the default distro. */
  readonly distro: string | undefined;
  readonly user: string | undefined;

  constructor(distro: string | undefined, user?: string) {
    super();
    this.distro = distro;
    this.user = user;
  }

  get provider(): LinkProvider {
    return wslProvider;
  }

  /** Windows does not tell distro names apart by case. */
  override get key(): string {
    return new DistroTarget(this.distro?.toLowerCase(), this.user).toString();
  }

  toString(): string {
    return `wsl:${this.user === undefined ? "" : `${this.user}@`}${this.distro ?? ""}`;
  }

  async open(options: LinkOptions): Promise<Link> {
    const { openWslLink } = await import("./link.ts");
    return openWslLink(this, { ...options, reconnecting: options.reconnecting || options.onlyIfRunning });
  }

  async describe(): Promise<string> {
    return `The WSL distro ${this.distro}.`;
  }

  override async resolve(): Promise<Target> {
    return this.distro ? this : new DistroTarget(await (await import("./distros.ts")).defaultDistro(), this.user);
  }

  /** The user may type a Windows path. */
  override async hostPath(typed: string): Promise<string> {
    return (await import("./paths.ts")).toDistroPath(typed, this);
  }
}
