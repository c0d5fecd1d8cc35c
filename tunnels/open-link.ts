import type { Link, LinkOptions } from "./link.ts";
import type { Target } from "./target.ts";

/** Reaches a host and logs in. Each kind of link is loaded only when it is used. */
export async function openLink(target: Target, options: LinkOptions): Promise<Link> {
  switch (target.kind) {
    case "ssh":
      return (await import("./ssh/open.ts")).openSshLink(target, options);
    case "wsl":
      return (await import("./wsl/link.ts")).openWslLink(target, options);
    case "local":
      return (await import("./local-link.ts")).openLocalLink();
  }
}
